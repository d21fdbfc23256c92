#include "db/read/lookup.h"

#include "util/status.h"

namespace siftdb::internal {

absl::StatusOr<std::optional<Entry>> FindInBlock(const Candidate& candidate, size_t block,
                                                 const BlockLease& lease, std::string_view key,
                                                 KeyHash hash, const ReadSettings& settings) {
  Row row;
  SIFTDB_ASSIGN_OR_RETURN(const bool present,
                          candidate.table->FindRow(block, lease, key, hash, row));
  const bool filtered = settings.use_filters && candidate.filter != nullptr;
  if (filtered)
    settings.access.Count(present ? ReadEvent::kFilterTruePositive
                                  : ReadEvent::kFilterFalsePositive);
  // False positives fall evenly over the blocks, so they say nothing of which will be wanted again.
  candidate.table->Offer(block, settings.access, lease,
                         filtered && !present ? Admission::kNever : Admission::kWhileThereIsRoom);

  std::optional<Entry> visible;
  if (present) {
    row.ForEachEntry([&](const Entry& entry) {
      if (entry.sequence <= settings.limit) visible = entry;
      return !visible.has_value();
    });
  }
  return visible;
}

absl::Status Lookup::Run(const View& view, std::string_view key, const SiftedKey& sifted,
                         const ReadSettings& settings) {
  const KeyHash hash = sifted.hash;
  entry_ = FindInMemtables(view, key, hash, settings.limit);
  for (auto candidates = sifted.candidates; !entry_.has_value();
       candidates = candidates.subspan(1)) {
    candidates = SkipRuledOut(candidates, hash, settings);
    if (candidates.empty()) break;
    const Table& table = *candidates.front().table;
    const size_t block = table.index().Find(key);
    SIFTDB_RETURN_IF_ERROR(table.Fetch(block, settings.access, lease_));
    SIFTDB_ASSIGN_OR_RETURN(entry_,
                            FindInBlock(candidates.front(), block, lease_, key, hash, settings));
  }
  return absl::OkStatus();
}

std::shared_ptr<const char> Lookup::Pin(const View& view) {
  if (lease_.block() == nullptr) return {view.shared_from_this(), value().data()};
  return {std::shared_ptr<Block>(lease_.Keep()), value().data()};
}

}  // namespace siftdb::internal
