// Finding a key in a view, once the sieve has let it through. A table's index and data are touched
// only after its filter says maybe.

#ifndef SIFTDB_DB_READ_LOOKUP_H_
#define SIFTDB_DB_READ_LOOKUP_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "db/read/resolution.h"
#include "db/read/sieve.h"
#include "db/tree/view.h"
#include "table/read/block_access.h"
#include "util/cache/block.h"

namespace siftdb::internal {

// One read call's view, its moment, and how it may use memory.
struct Reading {
  const View& view;
  Moment moment;
  BlockAccess access;
  bool use_filters = true;

  FilterCounters::Row& answers() const {
    return view.counts->filter_answers.RowOf(ThreadSlot::Current());
  }

  bool AsksFilterOf(const Candidate& candidate) const {
    return use_filters && candidate.filter != nullptr;
  }

  // Counts the answer if it is no. A maybe is counted once the block shows whether it was right.
  bool RulesOut(const Candidate& candidate, KeyHash hash) const {
    if (!use_filters || candidate.MayContain(hash)) return false;
    answers().Add(FilterAnswer::kNegative, 1, candidate.level);
    return true;
  }

  // Each of these gives `resolution` the key's entries, and is true while older ones matter.

  bool SearchMemtable(const Memtable& memtable, std::string_view key, KeyHash hash,
                      Resolution& resolution) const {
    if (!memtable.MayContain(hash)) [[likely]]
      return true;
    return memtable.Find(key).ForEachEntry(
        [&](const Entry& entry) { return resolution.Take(entry); }, moment.sequence);
  }

  bool SearchMemtables(std::string_view key, KeyHash hash, Resolution& resolution) const {
    for (const auto& memtable : view.memtables) {
      if (!SearchMemtable(*memtable, key, hash, resolution)) return false;
    }
    return true;
  }

  // `lease` holds the candidate's data block with the number `block`.
  absl::StatusOr<bool> SearchBlock(const Candidate& candidate, size_t block,
                                   const BlockLease& lease, std::string_view key, KeyHash hash,
                                   Resolution& resolution) const;
};

// The outcome of one lookup. It must not outlive the reading, nor leave its thread.
class Lookup {
 public:
  explicit Lookup(const Reading& reading)
      : reading_(reading), resolution_(reading.view, reading.moment) {}

  // An absent key is no error. `trace` may be null.
  absl::Status Run(std::string_view key, ReadTrace* trace);

  bool found() const { return resolution_.found(); }

  // These need `found`.
  std::string_view value() const { return resolution_.value(); }
  // The value's first byte, holding whatever it lies in.
  std::shared_ptr<const char> Pin();

 private:
  template <typename Watcher>
  absl::Status Walk(std::string_view key, Watcher watcher);

  const Reading& reading_;
  Resolution resolution_;
  BlockLease lease_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_LOOKUP_H_
