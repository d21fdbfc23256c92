#include "table/format/data_block.h"

#include "util/kv/key.h"

namespace siftdb::internal {

absl::Status DataBlock::Malformed() { return absl::DataLossError("a data block is malformed"); }

[[gnu::noinline]] bool EntryList::IsWellFormed() const {
  EntryList entries = *this;
  for (Entry entry; entries.Next(entry);) {
  }
  return entries.finished();
}

DataBlock::Match DataBlock::Find(std::string_view key, KeyHash hash, Row& row) const {
  if (CompareToPrefix(key, prefix_) != 0) return Match::kAbsent;
  key.remove_prefix(prefix_.size());
  const auto wanted = static_cast<char>(Fingerprint(hash));
  for (size_t position = fingerprints_.find(wanted); position != std::string_view::npos;
       position = fingerprints_.find(wanted, position + 1)) {
    Prefetch(position, kPrefetchedRowBytes);
    if (!ReadNewest(position, row)) return Match::kMalformed;
    if (CompareKeys(row.suffix, key) == 0) return Match::kFound;
  }
  return Match::kAbsent;
}

[[gnu::flatten]] bool DataBlock::LowerBound(std::string_view key, size_t& position) const {
  if (const int side = CompareToPrefix(key, prefix_); side != 0) {
    position = side < 0 ? 0 : row_count_;
    return true;
  }
  key.remove_prefix(prefix_.size());
  const uint64_t head = KeyHead(key, 0);
  bool is_sound = true;
  // With no branch on the order, since that would be guessed wrong half the time.
  const auto step_if_before = [&](size_t row, size_t step) -> size_t {
    const uint64_t row_head = SuffixHead(row).value_or(head);
    if (row_head != head) [[likely]]
      return StepIfBelow(row_head, head, step);
    std::string_view suffix;
    is_sound &= ReadSuffix(row, suffix);
    return CompareKeys(suffix, key) < 0 ? step : 0;
  };
  size_t part = 0;
  for (size_t step = kParts / 2; step > 0; step /= 2)
    part += step_if_before(Pivot(part + step), step);

  position = Pivot(part);
  Prefetch(position, kPrefetchedPartBytes);
  for (size_t left = Pivot(part + 1) - position + 1; left > 1; left -= left / 2)
    position += step_if_before(position + left / 2 - 1, left / 2);
  return is_sound;
}

}  // namespace siftdb::internal
