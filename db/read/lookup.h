// Finding a key in a read state, once the filter fast path has let it through. A table's index and
// data are touched only after its filter says maybe.

#ifndef SIFTDB_DB_READ_LOOKUP_H_
#define SIFTDB_DB_READ_LOOKUP_H_

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/read/filter_fast_path.h"
#include "db/read/get_context.h"
#include "db/version/read_state.h"
#include "db/version/table_locator.h"
#include "memtable/memtable.h"
#include "siftdb/trace.h"
#include "table/read/block_access.h"
#include "util/base/hash.h"
#include "util/cache/block.h"
#include "util/kv/entry.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {

// One read call's read state, its read point, and how it may use memory.
struct ReadContext {
  const ReadState& state;
  ReadPoint point;
  BlockAccess access;
  bool use_filters = true;

  FilterCounters::Row& answers() const {
    return state.counts->filter_answers.RowOf(ThreadSlot::Current());
  }

  bool AsksFilterOf(const Candidate& candidate) const {
    return use_filters && candidate.filter != nullptr;
  }

  // Counts the answer if it is no. A maybe is counted once the block shows whether it was right.
  // `candidate` has just been taken from `probe`.
  bool RulesOut(const Candidate& candidate, KeyProbe& probe) const {
    if (std::exchange(probe.next_has_passed, false) || !use_filters ||
        candidate.MayContain(probe.hash))
      return false;
    answers().Add(FilterAnswer::kNegative, 1, candidate.level);
    return true;
  }

  // Each of these gives `get` the key's entries, and is true while older ones matter.

  bool SearchMemtable(const Memtable& memtable, std::string_view key, KeyHash hash,
                      GetContext& get) const {
    if (!memtable.MayContain(hash)) [[likely]]
      return true;
    return memtable.Find(key).ForEachEntry([&](const Entry& entry) { return get.Take(entry); },
                                           point.sequence);
  }

  bool SearchMemtables(std::string_view key, KeyHash hash, GetContext& get) const {
    for (const auto& memtable : state.memtables) {
      if (!SearchMemtable(*memtable, key, hash, get)) return false;
    }
    return true;
  }

  // `lease` holds the candidate's data block with the number `block`.
  absl::StatusOr<bool> SearchBlock(const Candidate& candidate, size_t block,
                                   const BlockLease& lease, std::string_view key, KeyHash hash,
                                   GetContext& get) const;
};

// Damage is no error for a key that a range tombstone hides in all of the table.
inline bool IsExcused(const absl::Status& failure, const Candidate& candidate, Sequence tombstone) {
  return absl::IsDataLoss(failure) && candidate.table->properties().largest_sequence < tombstone;
}

// The outcome of one lookup. It must not outlive the context, nor leave its thread.
class Lookup {
 public:
  explicit Lookup(const ReadContext& context)
      : context_(context), get_(context.state, context.point) {}

  // An absent key is no error. `probe` is of the context's state, and `trace` may be null.
  absl::Status Run(std::string_view key, const KeyProbe& probe, ReadTrace* trace);

  bool found() const { return get_.found(); }
  // When what was found changes by itself.
  WallTime deadline() const { return get_.deadline(); }

  // These need `found`, and only one may be called. On an error, `out` stays as it was.
  absl::Status TakeValue(std::string& out) {
    if (!get_.is_loaded()) [[unlikely]]
      SIFTDB_RETURN_IF_ERROR(Load());
    get_.MoveValueTo(out);
    return absl::OkStatus();
  }
  absl::StatusOr<std::string> TakePart(ValuePart part);
  absl::StatusOr<uint64_t> TakeSize();
  absl::StatusOr<bool> Equals(std::string_view value);
  // The value's first byte, holding whatever it lies in, and its size.
  absl::Status Pin(std::shared_ptr<const char>& data, size_t& size_bytes);

 private:
  template <typename Watcher>
  absl::Status Walk(std::string_view key, KeyProbe probe, Watcher watcher);

  absl::Status Load();
  absl::Status ReadValueFile(absl::FunctionRef<absl::Status()> read);

  const ReadContext& context_;
  GetContext get_;
  BlockLease lease_;
  ReadTrace* trace_ = nullptr;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_LOOKUP_H_
