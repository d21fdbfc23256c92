#include "db/read/reader.h"

#include <algorithm>
#include <utility>

#include "db/write/batch_format.h"
#include "siftdb/trace.h"
#include "util/base/status.h"

namespace siftdb::internal {

namespace {

// What a snapshot of a read-only database holds of a family, with the options that it has now.
std::shared_ptr<const View> KeptView(const FamilyViews& views, FamilyId family,
                                     const View& present) {
  const auto kept = views.find(family);
  if (kept == views.end()) return present.Emptied();
  if (kept->second->options().merge_operator == present.options().merge_operator)
    return kept->second;
  auto copy = std::make_shared<View>(*kept->second);
  copy->settings = present.settings;
  return copy;
}

}  // namespace

// The view must be the tree's both before and after the moment. An earlier moment may need what a
// compaction has dropped from it, and a later one may take in an ingest or a memtable that it
// lacks.
inline Moment Reader::PresentOf(ViewGuard& guard) const {
  for (;;) {
    const Moment moment = timeline_.Present();
    if (!guard.Renew()) [[likely]]
      return moment;
  }
}

inline absl::StatusOr<Reading> Reader::Begin(const Tree& tree, ViewGuard& guard,
                                             const ReadOptions& options,
                                             std::shared_ptr<const View>& held) const {
  if (guard.get() == nullptr) return tree.ClosedStatus();
  if (options.snapshot == nullptr) [[likely]] {
    const Moment moment = PresentOf(guard);
    if (guard.get() == nullptr) return tree.ClosedStatus();
    return ReadingOf(*guard.get(), moment, options);
  }
  const SnapshotPin* const pin = SnapshotPin::Of(*options.snapshot, timeline_);
  if (pin == nullptr)
    return absl::InvalidArgumentError("the snapshot is empty, or not of this open database");
  if (const std::optional<FamilyViews>& views = pin->views())
    held = KeptView(*views, tree.id(), *guard.get());
  return ReadingOf(held != nullptr ? *held : *guard.get(), pin->moment(), options);
}

absl::StatusOr<Reading> Reader::BeginCounted(const Tree& tree, const ReadOptions& options,
                                             std::shared_ptr<const View>& held) const {
  ViewGuard guard(tree);
  absl::StatusOr<Reading> reading = Begin(tree, guard, options, held);
  if (reading.ok()) held = reading->view.shared_from_this();
  return reading;
}

absl::Status Reader::Search(const Tree& tree, std::string_view key, const ReadOptions& options,
                            FoundLookup found) const {
  if (options.trace != nullptr) [[unlikely]]
    options.trace->steps.clear();
  SIFTDB_RETURN_IF_ERROR(CheckLimits(key));
  ViewGuard guard(tree);
  std::shared_ptr<const View> held;
  SIFTDB_ASSIGN_OR_RETURN(const Reading reading, Begin(tree, guard, options, held));
  Lookup lookup(reading);
  SIFTDB_RETURN_IF_ERROR(lookup.Run(key, options.trace));
  if (!lookup.found()) return not_found_;
  found(lookup);
  return absl::OkStatus();
}

absl::Status Reader::MultiGet(const Tree& tree, std::span<const std::string_view> keys,
                              const ReadOptions& options, FoundCallback found) const {
  for (const std::string_view key : keys) SIFTDB_RETURN_IF_ERROR(CheckLimits(key));
  std::shared_ptr<const View> view;
  SIFTDB_ASSIGN_OR_RETURN(const Reading reading, BeginCounted(tree, options, view));
  return MultiLookup(sieve_, reading, keys, found);
}

absl::StatusOr<std::unique_ptr<ViewCursor>> Reader::NewCursor(const Tree& tree,
                                                              const ReadOptions& options) const {
  std::shared_ptr<const View> view;
  SIFTDB_ASSIGN_OR_RETURN(const Reading reading, BeginCounted(tree, options, view));
  return std::make_unique<ViewCursor>(std::move(view), reading, options);
}

bool Reader::MayContain(const Tree& tree, std::string_view key) const {
  ViewGuard guard(tree);
  if (guard.get() == nullptr) return true;
  const Moment moment = PresentOf(guard);
  if (guard.get() == nullptr) return true;
  const View& view = *guard.get();
  // Not through the sieve, which would count it as a point read.
  const SiftedKey sifted = Locate(view, key);
  const auto passes = [&](const auto& filtered) { return filtered.MayContain(sifted.hash); };
  if (std::ranges::none_of(view.memtables,
                           [&](const auto& memtable) { return passes(*memtable); }) &&
      std::ranges::none_of(sifted.candidates, passes))
    return false;

  const Reading reading = ReadingOf(view, moment, {});
  Resolution resolution(view, reading.moment);
  const Sequence hidden_below = view.HiddenBelow(key, reading.moment.sequence);
  resolution.Start(key, hidden_below);
  const bool wants_older = reading.SearchMemtables(key, sifted.hash, resolution);
  if (resolution.found() || resolution.merging()) return true;
  return wants_older && std::ranges::any_of(sifted.candidates, [&](const Candidate& candidate) {
           return passes(candidate) &&
                  candidate.table->properties().largest_sequence >= hidden_below;
         });
}

}  // namespace siftdb::internal
