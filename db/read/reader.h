// Turns a read call into a view, a moment and a search. It changes nothing but the trees' counts
// and notes, and is safe to share between threads.

#ifndef SIFTDB_DB_READ_READER_H_
#define SIFTDB_DB_READ_READER_H_

#include <memory>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/read/lookup.h"
#include "db/read/multi_lookup.h"
#include "db/read/sieve.h"
#include "db/read/view_cursor.h"
#include "db/tree/timeline.h"
#include "db/tree/tree.h"
#include "siftdb/limits.h"
#include "siftdb/options.h"

namespace siftdb::internal {

class Reader {
 public:
  explicit Reader(const Timeline& timeline) : timeline_(timeline) {}

  // Calls `found(lookup)`, which may not use the database, and is OK; or `NotFound`, or an error.
  // All that a plain miss does not need is out of line.
  template <typename Found>
  absl::Status Get(const Tree& tree, std::string_view key, const ReadOptions& options,
                   Found found) const {
    const bool is_plain =
        options.use_filters && options.snapshot == nullptr && options.trace == nullptr;
    if (is_plain && !sieve_.one(tree, key)) [[likely]]
      return not_found_;
    return Search(tree, key, options, Found(found));
  }

  absl::Status MultiGet(const Tree& tree, std::span<const std::string_view> keys,
                        const ReadOptions& options, FoundCallback found) const;

  absl::StatusOr<std::unique_ptr<ViewCursor>> NewCursor(const Tree& tree,
                                                        const ReadOptions& options) const;

  bool MayContain(const Tree& tree, std::string_view key) const;

  // Comparing with this is inlined, where `absl::IsNotFound` is a call.
  const absl::Status& not_found() const { return not_found_; }

 private:
  using FoundLookup = absl::FunctionRef<void(Lookup&)>;

  static Reading ReadingOf(const View& view, Moment moment, const ReadOptions& options) {
    return {view,
            moment,
            {options.fill_cache ? CacheUse::kFill : CacheUse::kLookOnly, &view.counts->events},
            options.use_filters};
  }

  Moment PresentOf(ViewGuard& guard) const;

  // The reading is of the guard's view, unless a snapshot has one of its own, which `held` then
  // holds.
  absl::StatusOr<Reading> Begin(const Tree& tree, ViewGuard& guard, const ReadOptions& options,
                                std::shared_ptr<const View>& held) const;
  // For a longer read: `held` always holds the view.
  absl::StatusOr<Reading> BeginCounted(const Tree& tree, const ReadOptions& options,
                                       std::shared_ptr<const View>& held) const;

  absl::Status Search(const Tree& tree, std::string_view key, const ReadOptions& options,
                      FoundLookup found) const;

  const Timeline& timeline_;
  const Sieve sieve_ = Sieve::For(FastestProbeKind());
  // Copying this is a plain store, where making one is a call into Abseil.
  const absl::Status not_found_{absl::StatusCode::kNotFound, ""};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_READER_H_
