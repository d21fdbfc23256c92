// Turns a read call into a view, a moment and a search. It changes nothing but counters, and is
// safe to share between threads.

#ifndef SIFTDB_DB_READ_READER_H_
#define SIFTDB_DB_READ_READER_H_

#include <memory>
#include <span>
#include <string_view>

#include "db/read/lookup.h"
#include "db/read/multi_lookup.h"
#include "db/read/view_cursor.h"
#include "db/tree/timeline.h"
#include "siftdb/limits.h"
#include "util/status.h"

namespace siftdb::internal {

class Reader {
 public:
  Reader(const Tree& tree, const Timeline& timeline, ReadCounters& counters)
      : tree_(tree), timeline_(timeline), counters_(counters) {}

  // Returns `found(lookup, view)`, `absent()` or an error. Neither function may use the database.
  // All that a plain miss does not need is out of line.
  template <typename Result, typename Found, typename Absent>
  Result Get(std::string_view key, const ReadOptions& options, Found found, Absent absent) const {
    const ViewGuard guard(tree_);
    SiftedKey sifted{};
    if (guard.get() != nullptr && key.size() <= kMaxKeyBytes &&
        !sieve_.one(*guard.get(), key, sifted) && options.use_filters &&
        options.snapshot == nullptr) [[likely]] {
      counters_.Add(guard.slot(), ReadEvent::kFilterNegative, sifted.candidates.size());
      return absent();
    }
    Lookup lookup;
    SIFTDB_RETURN_IF_ERROR(Search(guard.get(), key, sifted, options, lookup));
    if (!lookup.found()) return absent();
    return found(lookup, *guard.get());
  }

  absl::Status MultiGet(std::span<const std::string_view> keys, const ReadOptions& options,
                        FoundCallback found) const;

  absl::StatusOr<std::unique_ptr<ViewCursor>> NewCursor(const ReadOptions& options) const;

 private:
  absl::Status Search(const View* view, std::string_view key, const SiftedKey& sifted,
                      const ReadOptions& options, Lookup& lookup) const;
  absl::StatusOr<ReadSettings> SettingsFor(const View* view, const ReadOptions& options) const;

  const Tree& tree_;
  const Timeline& timeline_;
  ReadCounters& counters_;
  const Sieve sieve_ = Sieve::For(FastestProbeKind());
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_READER_H_
