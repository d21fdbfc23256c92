#include "db/read/lookup.h"

#include <string>

#include "util/status.h"

namespace siftdb::internal {

absl::StatusOr<bool> Reading::SearchBlock(const Candidate& candidate, size_t block,
                                          const BlockLease& lease, std::string_view key,
                                          KeyHash hash, Resolution& resolution) const {
  Row row;
  SIFTDB_ASSIGN_OR_RETURN(const bool present,
                          candidate.table->FindRow(block, lease, key, hash, row));
  const bool filtered = use_filters && candidate.filter != nullptr;
  if (filtered)
    answers().Add(present ? FilterAnswer::kTruePositive : FilterAnswer::kFalsePositive, 1,
                  candidate.level);
  // False positives fall evenly over the blocks, so they say nothing of which will be wanted again.
  candidate.table->Offer(block, access, lease,
                         filtered && !present ? Admission::kNever : Admission::kWhileThereIsRoom);
  return !present || row.ForEachEntry([&](const Entry& entry) { return resolution.Take(entry); });
}

absl::Status Lookup::Run(std::string_view key) {
  SiftedKey sifted = Locate(reading_.view, key);
  resolution_.Start(key, reading_.view.HiddenBelow(key, reading_.moment.sequence));
  bool wants_older = reading_.SearchMemtables(key, sifted.hash, resolution_);
  while (wants_older) {
    const std::span<const Candidate> candidates = reading_.Remaining(sifted);
    if (candidates.empty()) break;
    const Table& table = *candidates.front().table;
    const size_t block = table.index().Find(key);
    SIFTDB_RETURN_IF_ERROR(table.Fetch(block, reading_.access, lease_));
    SIFTDB_ASSIGN_OR_RETURN(wants_older, reading_.SearchBlock(candidates.front(), block, lease_,
                                                              key, sifted.hash, resolution_));
    sifted.candidates = candidates.subspan(1);
  }
  return resolution_.Finish();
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
