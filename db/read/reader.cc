#include "db/read/reader.h"

#include <optional>
#include <utility>

#include "db/format/batch_format.h"
#include "db/read/get_context.h"
#include "db/read/snapshot_pin.h"
#include "db/version/table_locator.h"
#include "db/version/version.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {

namespace {

// What a snapshot of a read-only database holds of a family, with the options that it has now.
std::shared_ptr<const ReadState> KeptState(const ReadStates& states, FamilyId family,
                                           const ReadState& present) {
  const auto kept = states.find(family);
  if (kept == states.end()) return present.Emptied();
  if (kept->second->options().merge_operator == present.options().merge_operator)
    return kept->second;
  auto copy = std::make_shared<ReadState>(*kept->second);
  copy->settings = present.settings;
  return copy;
}

}  // namespace

// The read state must be the family's both before and after the read point is taken. An earlier
// point may need what a compaction has dropped from the state, and a later one may take in an
// ingest or a memtable that the state lacks.
inline ReadPoint Reader::PresentOf(ReadStateGuard& guard) const {
  for (;;) {
    const ReadPoint point = sequencer_.Present();
    if (!guard.Renew()) [[likely]]
      return point;
  }
}

inline absl::StatusOr<ReadContext> Reader::Begin(const ColumnFamily& family, ReadStateGuard& guard,
                                                 const ReadOptions& options,
                                                 std::shared_ptr<const ReadState>& held) const {
  if (guard.get() == nullptr) return family.ClosedStatus();
  if (options.snapshot == nullptr) [[likely]] {
    const ReadPoint point = PresentOf(guard);
    if (guard.get() == nullptr) return family.ClosedStatus();
    return ContextOf(*guard.get(), point, options);
  }
  const SnapshotPin* const pin = SnapshotPin::Of(*options.snapshot, snapshots_);
  if (pin == nullptr)
    return absl::InvalidArgumentError("the snapshot is empty, or not of this open database");
  if (const std::optional<ReadStates>& states = pin->states())
    held = KeptState(*states, family.id(), *guard.get());
  return ContextOf(held != nullptr ? *held : *guard.get(), pin->point(), options);
}

absl::StatusOr<ReadContext> Reader::BeginCounted(const ColumnFamily& family,
                                                 const ReadOptions& options,
                                                 std::shared_ptr<const ReadState>& held) const {
  ReadStateGuard guard(family);
  absl::StatusOr<ReadContext> context = Begin(family, guard, options, held);
  if (context.ok()) held = context->state.shared_from_this();
  return context;
}

[[gnu::noinline]] void Reader::SearchUnprobed(const ColumnFamily& family,
                                              FilterFastPath::Search search) {
  ReadStateGuard guard(family);
  search(guard, nullptr);
}

absl::Status Reader::Search(const ColumnFamily& family, ReadStateGuard& guard, std::string_view key,
                            const KeyProbe* probe, const ReadOptions& options,
                            FoundLookup found) const {
  if (options.trace != nullptr) [[unlikely]]
    options.trace->steps.clear();
  SIFTDB_RETURN_IF_ERROR(CheckLimits(family.name(), key));
  std::shared_ptr<const ReadState> held;
  SIFTDB_ASSIGN_OR_RETURN(const ReadContext context, Begin(family, guard, options, held));
  Lookup lookup(context);
  SIFTDB_RETURN_IF_ERROR(lookup.Run(
      key, probe != nullptr && !guard.was_renewed() ? *probe : KeyProbe::Start(context.state, key),
      options.trace));
  if (!lookup.found()) return not_found_;
  return found(lookup);
}

absl::Status Reader::MultiGet(const ColumnFamily& family, std::span<const std::string_view> keys,
                              const ReadOptions& options, FoundCallback found) const {
  for (const std::string_view key : keys) SIFTDB_RETURN_IF_ERROR(CheckLimits(family.name(), key));
  std::shared_ptr<const ReadState> state;
  SIFTDB_ASSIGN_OR_RETURN(const ReadContext context, BeginCounted(family, options, state));
  return MultiLookup{fast_path_, rings_, context}.FindValues(keys, found);
}

absl::StatusOr<std::vector<bool>> Reader::MultiContains(const ColumnFamily& family,
                                                        std::span<const std::string_view> keys,
                                                        const ReadOptions& options) const {
  for (const std::string_view key : keys) SIFTDB_RETURN_IF_ERROR(CheckLimits(family.name(), key));
  std::shared_ptr<const ReadState> state;
  SIFTDB_ASSIGN_OR_RETURN(const ReadContext context, BeginCounted(family, options, state));
  return MultiContains(*state, context.point, keys, options);
}

absl::StatusOr<std::vector<bool>> Reader::MultiContains(const ReadState& state, ReadPoint point,
                                                        std::span<const std::string_view> keys,
                                                        const ReadOptions& options) const {
  const ReadContext context = ContextOf(state, point, options);
  return MultiLookup{fast_path_, rings_, context}.FindKeys(keys);
}

absl::StatusOr<std::unique_ptr<DbIterator>> Reader::NewIterator(const ColumnFamily& family,
                                                                const ReadOptions& options) const {
  std::shared_ptr<const ReadState> state;
  SIFTDB_ASSIGN_OR_RETURN(const ReadContext context, BeginCounted(family, options, state));
  return std::make_unique<DbIterator>(std::move(state), context, options);
}

bool Reader::MayContain(const ColumnFamily& family, std::string_view key) const {
  ReadStateGuard guard(family);
  if (guard.get() == nullptr) return true;
  const ReadPoint point = PresentOf(guard);
  if (guard.get() == nullptr) return true;
  const ReadState& state = *guard.get();
  // Not through the fast path, which would count it as a point read.
  const KeyHash hash = HashKey(key);

  const ReadContext context = ContextOf(state, point, {});
  GetContext get(state, context.point);
  const Sequence tombstone = state.CoveringTombstone(key, context.point.sequence);
  get.Start(key, tombstone);
  const bool wants_older = context.SearchMemtables(key, hash, get);
  if (get.found() || get.merging()) return true;
  for (Candidates candidates = state.version->Locate(key);
       const Candidate* candidate = candidates.Next();) {
    if (wants_older && candidate->MayContain(hash) &&
        candidate->table->properties().largest_sequence >= tombstone)
      return true;
  }
  return false;
}

}  // namespace siftdb::internal
