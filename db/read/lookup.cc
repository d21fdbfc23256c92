#include "db/read/lookup.h"

#include <string>

#include "db/read/tracer.h"
#include "util/base/status.h"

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

absl::StatusOr<bool> Reading::SearchBlock(const Candidate& candidate, size_t block,
                                          const BlockLease& lease, std::string_view key,
                                          KeyHash hash, Resolution& resolution) const {
  Row row;
  SIFTDB_ASSIGN_OR_RETURN(const bool present,
                          candidate.table->FindRow(block, lease, key, hash, row));
  const bool filtered = AsksFilterOf(candidate);
  if (filtered)
    answers().Add(present ? FilterAnswer::kTruePositive : FilterAnswer::kFalsePositive, 1,
                  candidate.level);
  // False positives fall evenly over the blocks, so they say nothing of which will be wanted again.
  candidate.table->Offer(block, access, lease,
                         filtered && !present ? Admission::kNever : Admission::kWhileThereIsRoom);
  return !present || row.ForEachEntry([&](const Entry& entry) { return resolution.Take(entry); });
}

template <typename Watcher>
absl::Status Lookup::Walk(std::string_view key, Watcher watcher) {
  const SiftedKey sifted = Locate(reading_.view, key);
  resolution_.Start(key, reading_.view.HiddenBelow(key, reading_.moment.sequence));
  for (const auto& memtable : reading_.view.memtables) {
    const bool wants_older = reading_.SearchMemtable(*memtable, key, sifted.hash, resolution_);
    watcher.SearchedMemtable(*memtable);
    if (!wants_older) return resolution_.Finish();
  }
  for (const Candidate& candidate : sifted.candidates) {
    if (reading_.RulesOut(candidate, sifted.hash)) {
      watcher.RuledOut(candidate);
      continue;
    }
    const size_t block = candidate.table->index().Find(key);
    const absl::Status read = candidate.table->Fetch(block, reading_.access, lease_);
    const absl::StatusOr<bool> wants_older =
        read.ok() ? reading_.SearchBlock(candidate, block, lease_, key, sifted.hash, resolution_)
                  : read;
    if (!wants_older.ok()) [[unlikely]] {
      watcher.Failed(candidate);
      return wants_older.status();
    }
    watcher.SearchedBlock(candidate, block, lease_);
    if (!*wants_older) return resolution_.Finish();
  }
  watcher.PassedAllRuns();
  return resolution_.Finish();
}

absl::Status Lookup::Run(std::string_view key, ReadTrace* trace) {
  if (trace == nullptr) [[likely]]
    return Walk(key, NoTracer());
  return Walk(key, Tracer(reading_, key, *trace));
}

std::shared_ptr<const char> Lookup::Pin() {
  if (resolution_.merging()) {
    const auto copy = std::make_shared<std::string>(value());
    return {copy, copy->data()};
  }
  if (lease_.block() == nullptr) return {reading_.view.shared_from_this(), value().data()};
  return {std::shared_ptr<Block>(lease_.Keep()), value().data()};
}

}  // namespace siftdb::internal
