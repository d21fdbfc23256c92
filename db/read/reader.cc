#include "db/read/reader.h"

#include "db/write/batch_format.h"

namespace siftdb::internal {

// The moment is read after the view was taken: compactions may have dropped from the view what an
// earlier moment would need.
inline absl::StatusOr<ReadSettings> Reader::SettingsFor(const View* view,
                                                        const ReadOptions& options) const {
  if (view == nullptr) return ClosedError();
  ReadSettings settings{
      .limit = timeline_.visible(),
      .access = {options.fill_cache ? CacheUse::kFill : CacheUse::kLookOnly, &counters_},
      .use_filters = options.use_filters};
  if (options.snapshot != nullptr) {
    const SnapshotPin* const pin = SnapshotPin::Of(*options.snapshot, timeline_);
    if (pin == nullptr)
      return absl::InvalidArgumentError("the snapshot is empty, or not of this open database");
    settings.limit = pin->sequence();
  }
  return settings;
}

absl::Status Reader::Search(const View* view, std::string_view key, const SiftedKey& sifted,
                            const ReadOptions& options, Lookup& lookup) const {
  SIFTDB_RETURN_IF_ERROR(CheckLimits(key));
  SIFTDB_ASSIGN_OR_RETURN(const ReadSettings settings, SettingsFor(view, options));
  return lookup.Run(*view, key, sifted, settings);
}

absl::Status Reader::MultiGet(std::span<const std::string_view> keys, const ReadOptions& options,
                              FoundCallback found) const {
  for (const std::string_view key : keys) SIFTDB_RETURN_IF_ERROR(CheckLimits(key));
  const std::shared_ptr<const View> view = tree_.view();
  SIFTDB_ASSIGN_OR_RETURN(const ReadSettings settings, SettingsFor(view.get(), options));
  return MultiLookup(sieve_, *view, keys, settings, found);
}

absl::StatusOr<std::unique_ptr<ViewCursor>> Reader::NewCursor(const ReadOptions& options) const {
  std::shared_ptr<const View> view = tree_.view();
  SIFTDB_ASSIGN_OR_RETURN(const ReadSettings settings, SettingsFor(view.get(), options));
  return std::make_unique<ViewCursor>(std::move(view), settings, KeyBounds(options));
}

}  // namespace siftdb::internal
