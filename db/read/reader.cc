#include "db/read/reader.h"

#include <algorithm>
#include <utility>

#include "db/write/batch_format.h"
#include "util/status.h"

namespace siftdb::internal {

// The moment is read after the view was taken: compactions may have dropped from the view what an
// earlier moment would need.
absl::StatusOr<Reading> Reader::Begin(const Tree& tree, const View* view,
                                      const ReadOptions& options,
                                      std::shared_ptr<const View>& replacement) const {
  if (view == nullptr) return tree.ClosedStatus();
  if (options.snapshot == nullptr) return ReadingOf(*view, timeline_.Present(), options);

  const SnapshotPin* const pin = SnapshotPin::Of(*options.snapshot, timeline_);
  if (pin == nullptr)
    return absl::InvalidArgumentError("the snapshot is empty, or not of this open database");
  if (const std::optional<FamilyViews>& views = pin->views()) {
    const auto kept = views->find(tree.id());
    replacement = kept != views->end() ? kept->second : view->Emptied();
    view = replacement.get();
  }
  return ReadingOf(*view, pin->moment(), options);
}

absl::Status Reader::Search(const Reading& reading, std::string_view key, const SiftedKey& sifted,
                            FoundLookup found) const {
  Lookup lookup(reading);
  SIFTDB_RETURN_IF_ERROR(lookup.Run(key, sifted));
  if (!lookup.found()) return not_found_;
  found(lookup);
  return absl::OkStatus();
}

absl::Status Reader::SearchWithOptions(const Tree& tree, const View* view, std::string_view key,
                                       const ReadOptions& options, FoundLookup found) const {
  SIFTDB_RETURN_IF_ERROR(CheckLimits(key));
  std::shared_ptr<const View> replacement;
  SIFTDB_ASSIGN_OR_RETURN(const Reading reading, Begin(tree, view, options, replacement));
  return Search(reading, key, Locate(reading.view, key), found);
}

absl::Status Reader::MultiGet(const Tree& tree, std::span<const std::string_view> keys,
                              const ReadOptions& options, FoundCallback found) const {
  for (const std::string_view key : keys) SIFTDB_RETURN_IF_ERROR(CheckLimits(key));
  std::shared_ptr<const View> view = tree.view();
  SIFTDB_ASSIGN_OR_RETURN(const Reading reading, Begin(tree, view.get(), options, view));
  return MultiLookup(sieve_, reading, keys, found);
}

absl::StatusOr<std::unique_ptr<ViewCursor>> Reader::NewCursor(const Tree& tree,
                                                              const ReadOptions& options) const {
  std::shared_ptr<const View> view = tree.view();
  SIFTDB_ASSIGN_OR_RETURN(const Reading reading, Begin(tree, view.get(), options, view));
  return std::make_unique<ViewCursor>(std::move(view), reading, options);
}

bool Reader::MayContain(const Tree& tree, std::string_view key) const {
  const ViewGuard guard(tree);
  if (guard.get() == nullptr) return true;
  const View& view = *guard.get();
  // Not a point read, so it is not counted as one.
  FilterCounters::Row uncounted;
  SiftedKey sifted;
  if (!sieve_.one(view, key, uncounted, sifted)) return false;

  const Reading reading = ReadingOf(view, timeline_.Present(), {});
  Resolution resolution(view, reading.moment);
  const Sequence hidden_below = view.HiddenBelow(key, reading.moment.sequence);
  resolution.Start(key, hidden_below);
  const bool wants_older = reading.SearchMemtables(key, sifted.hash, resolution);
  if (resolution.found() || resolution.merging()) return true;
  return wants_older && std::ranges::any_of(sifted.candidates, [&](const Candidate& candidate) {
           return candidate.MayContain(sifted.hash) &&
                  candidate.table->properties().largest_sequence >= hidden_below;
         });
}

}  // namespace siftdb::internal
