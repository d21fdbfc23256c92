#include "db/read/lookup.h"

#include <string>

#include "db/format/key_errors.h"
#include "db/read/large_value.h"
#include "db/read/tracer.h"
#include "db/version/version.h"
#include "table/format/data_block.h"
#include "util/base/status.h"
#include "util/cache/block_cache.h"

namespace siftdb::internal {
namespace {

// A `Tracer` that compiles to nothing.
struct NoTracer {
  void SearchedMemtable(const Memtable&) {}
  void RuledOut(const Candidate&) {}
  void SearchedBlock(const Candidate&, size_t, const BlockLease&) {}
  void Failed(const Candidate&) {}
  void PassedAllRuns() {}
};

}  // namespace

absl::StatusOr<bool> ReadContext::SearchBlock(const Candidate& candidate, size_t block,
                                              const BlockLease& lease, std::string_view key,
                                              KeyHash hash, GetContext& get) const {
  Row row;
  SIFTDB_ASSIGN_OR_RETURN(const bool present,
                          candidate.table->FindRow(block, lease, key, hash, row));
  const bool filtered = AsksFilterOf(candidate);
  if (filtered)
    answers().Add(present ? FilterAnswer::kTruePositive : FilterAnswer::kFalsePositive, 1,
                  candidate.level);
  // False positives fall evenly over the blocks, so they say nothing of which will be wanted again.
  candidate.table->Offer(
      block, access, *lease.block(),
      filtered && !present ? Admission::kOnSecondRequest : Admission::kWhileThereIsRoom);
  if (!present) {
    candidate.table->NoteAbsentKey(filtered);
    return true;
  }
  return candidate.table->ForEachEntry(block, row,
                                       [&](const Entry& entry) { return get.Take(entry); });
}

template <typename Watcher>
absl::Status Lookup::Walk(std::string_view key, KeyProbe probe, Watcher watcher) {
  const KeyHash hash = probe.hash;
  const Sequence tombstone = context_.state.CoveringTombstone(key, context_.point.sequence);
  get_.Start(key, tombstone);
  for (const auto& memtable : context_.state.memtables) {
    const bool wants_older = context_.SearchMemtable(*memtable, key, hash, get_);
    watcher.SearchedMemtable(*memtable);
    if (!wants_older) return get_.Finish();
  }
  while (const Candidate* next = probe.rest.Next()) {
    const Candidate& candidate = *next;
    if (context_.RulesOut(candidate, probe)) {
      watcher.RuledOut(candidate);
      continue;
    }
    const size_t block = candidate.table->index().Find(key);
    const absl::Status read = candidate.table->Fetch(block, context_.access, lease_);
    const absl::StatusOr<bool> wants_older =
        read.ok() ? context_.SearchBlock(candidate, block, lease_, key, hash, get_) : read;
    if (!wants_older.ok()) [[unlikely]] {
      if (IsExcused(wants_older.status(), candidate, tombstone)) break;
      watcher.Failed(candidate);
      return AboutKey(wants_older.status(), key, *context_.state.family_name);
    }
    watcher.SearchedBlock(candidate, block, lease_);
    if (!*wants_older) return get_.Finish();
  }
  watcher.PassedAllRuns();
  return get_.Finish();
}

absl::Status Lookup::Run(std::string_view key, const KeyProbe& probe, ReadTrace* trace) {
  if (trace == nullptr) [[likely]]
    return Walk(key, probe, NoTracer());
  trace_ = trace;
  return Walk(key, probe, Tracer(context_, key, *trace));
}

absl::StatusOr<std::string> Lookup::TakePart(ValuePart part) {
  const std::optional<ValueRef> ref = get_.plain_ref();
  if (!ref.has_value()) {
    SIFTDB_RETURN_IF_ERROR(Load());
    return std::string(part.Of(get_.value()));
  }
  std::string bytes;
  SIFTDB_RETURN_IF_ERROR(ReadValueFile([&] {
    return ReadLargeValue(context_.state, get_.key(), *ref, part, context_.access, bytes);
  }));
  return bytes;
}

absl::StatusOr<uint64_t> Lookup::TakeSize() {
  if (const std::optional<ValueRef> ref = get_.plain_ref()) return ref->size_bytes;
  SIFTDB_RETURN_IF_ERROR(Load());
  return get_.value().size();
}

absl::StatusOr<bool> Lookup::Equals(std::string_view value) {
  if (const auto ref = get_.plain_ref(); ref.has_value() && ref->size_bytes != value.size())
    return false;
  SIFTDB_RETURN_IF_ERROR(Load());
  return get_.value() == value;
}

absl::Status Lookup::Pin(std::shared_ptr<const char>& data, size_t& size_bytes) {
  SIFTDB_RETURN_IF_ERROR(Load());
  if (get_.merging() || lease_.block() == nullptr) {
    // Holding a memtable for one value's sake would keep all the others in memory too.
    const auto copy = std::make_shared<std::string>();
    SIFTDB_RETURN_IF_ERROR(TakeValue(*copy));
    data = {copy, copy->data()};
    size_bytes = copy->size();
  } else {
    data = {std::shared_ptr<Block>(lease_.Keep()), get_.value().data()};
    size_bytes = get_.value().size();
  }
  return absl::OkStatus();
}

absl::Status Lookup::Load() {
  if (get_.is_loaded()) return absl::OkStatus();
  return ReadValueFile([&] {
    const std::optional<std::string_view> cached = get_.FindCached(context_.access, lease_);
    return cached.has_value() ? get_.LoadFrom(*cached) : get_.Load(context_.access);
  });
}

absl::Status Lookup::ReadValueFile(absl::FunctionRef<absl::Status()> read) {
  lease_.Reset();
  return trace_ == nullptr ? read() : TraceValueRead(context_.state, *get_.unread(), read, *trace_);
}

}  // namespace siftdb::internal
