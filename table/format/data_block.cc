#include "table/format/data_block.h"

#include "util/kv/key.h"

namespace siftdb::internal {

absl::Status DataBlock::Malformed() { return absl::DataLossError("a data block is malformed"); }

bool DataBlock::IsWellFormed(EntryList entries) {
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
    if (!Read(position, row)) return Match::kMalformed;
    if (CompareKeys(row.suffix, key) == 0) return Match::kFound;
  }
  return Match::kAbsent;
}

bool DataBlock::LowerBound(std::string_view key, size_t& position) const {
  if (const int side = CompareToPrefix(key, prefix_); side != 0) {
    position = side < 0 ? 0 : row_count_;
    return true;
  }
  key.remove_prefix(prefix_.size());
  // Each step would wait for memory, and the rows that a scan reads next lie among these.
  const size_t stride = row_count_ / kPrefetchedRows + 1;
  for (size_t row = 0; row < row_count_; row += stride) Prefetch(row, 1);
  position = 0;
  for (size_t end = row_count_; position < end;) {
    const size_t middle = (position + end) / 2;
    std::string_view suffix;
    if (!ReadSuffix(middle, suffix)) return false;
    CompareKeys(suffix, key) < 0 ? position = middle + 1 : end = middle;
  }
  return true;
}

}  // namespace siftdb::internal
