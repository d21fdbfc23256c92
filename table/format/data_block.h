// Reads a data block: a few dozen rows in key order, each a key with all of its entries.
//
//   block:  | row count | shared prefix | fingerprint u8 each | row offset u16 each | rows |
//      or:  | 0 | size of each row but the last | row count | prefix | fingerprints | rows |
//   row:    | the key after the prefix | entries, newest first |
//   entry:  | tag varint | value size varint, if an older entry follows | value |
//
// A row ends where the next begins. No row depends on another, so a lookup finds its key's
// fingerprint and decodes that row alone. The bytes are not trusted.

#ifndef SIFTDB_TABLE_FORMAT_DATA_BLOCK_H_
#define SIFTDB_TABLE_FORMAT_DATA_BLOCK_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "util/base/hash.h"
#include "util/kv/entry.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

inline uint8_t Fingerprint(KeyHash hash) { return static_cast<uint8_t>(hash); }

// The entries of a row, newest first.
class EntryList {
 public:
  EntryList() = default;
  explicit EntryList(std::string_view bytes) : reader_(bytes) {}

  // False when there are no more, or the next is malformed.
  bool Next(Entry& entry) {
    if (!more_) return false;
    const EntryTag tag{reader_.Varint()};
    const std::string_view value = tag.has_older() ? reader_.String() : reader_.Rest();
    entry = {tag.sequence(), tag.kind(), value};
    if (!reader_.ok() || !entry.well_formed()) [[unlikely]] {
      reader_ = {};
      return false;
    }
    more_ = tag.has_older();
    return true;
  }

  // The oldest entry has been read.
  bool finished() const { return !more_; }
  // All that are left.
  bool IsWellFormed() const;

 private:
  ByteReader reader_;
  bool more_ = true;
};

struct Row {
  std::string_view suffix;
  Entry newest;
  EntryList older;

  bool IsWellFormed() const { return older.finished() || older.IsWellFormed(); }

  // Calls `visit` with each entry, newest first, until it returns false. True if it never did.
  template <typename Visit>
  bool ForEachEntry(Visit visit) const {
    if (!visit(newest)) return false;
    EntryList rest = older;
    for (Entry entry; rest.Next(entry);) {
      if (!visit(entry)) return false;
    }
    return true;
  }
};

// Points into the block's bytes. Each call that returns false has met malformed ones.
class DataBlock {
 public:
  static absl::Status Malformed();

  [[nodiscard]] bool Parse(std::string_view bytes) {
    ByteReader reader(bytes);
    row_bytes_ = 0;
    row_count_ = reader.Count(3);
    if (row_count_ == 0) {
      row_bytes_ = reader.Fixed<uint16_t>();
      row_count_ = row_bytes_ > 0 ? reader.Count(3) : 0;
    }
    prefix_ = reader.String();
    fingerprints_ = reader.Bytes(row_count_);
    offsets_ = reader.Bytes(row_bytes_ > 0 ? 0 : row_count_ * sizeof(uint16_t)).data();
    rows_ = reader.Rest();
    return reader.ok() && row_count_ > 0;
  }

  size_t row_count() const { return row_count_; }
  // Of each row but the last, or 0 if they differ.
  size_t row_bytes() const { return row_bytes_; }
  std::string_view prefix() const { return prefix_; }
  uint8_t fingerprint(size_t position) const { return fingerprints_[position]; }

  [[nodiscard]] bool Read(size_t position, Row& row) const {
    return ReadNewest(position, row) && row.IsWellFormed();
  }

  [[nodiscard]] bool ReadSuffix(size_t position, std::string_view& suffix) const {
    ByteReader reader(RowBytes(position));
    suffix = reader.String();
    return reader.ok();
  }

  enum class Match { kFound, kAbsent, kMalformed };
  // Leaves the row's older entries unchecked, as snapshots may keep thousands.
  Match Find(std::string_view key, KeyHash hash, Row& row) const;

  void PrefetchRow(KeyHash hash) const {
    const size_t position = fingerprints_.find(static_cast<char>(Fingerprint(hash)));
    if (position != std::string_view::npos) Prefetch(position, kPrefetchedRowBytes);
  }

  // The rows that `LowerBound` looks at first. Processors drop most of a larger burst.
  void PrefetchPivots() const {
    for (size_t part = 1; part < kParts; ++part) Prefetch(Pivot(part), 1);
  }
  // The position of the first row at or after `key`, or `row_count()`.
  [[nodiscard]] bool LowerBound(std::string_view key, size_t& position) const;

 private:
  static constexpr size_t kPrefetchedRowBytes = 3 * kCacheLineBytes;
  // A search first finds one of so many parts of the block.
  static constexpr size_t kParts = 8;
  // That part, and the rows that a scan reads next.
  static constexpr size_t kPrefetchedPartBytes = 12 * kCacheLineBytes;

  size_t Pivot(size_t part) const { return part * row_count_ / kParts; }

  [[nodiscard]] bool ReadNewest(size_t position, Row& row) const {
    ByteReader reader(RowBytes(position));
    row.suffix = reader.String();
    row.older = EntryList(reader.Rest());
    return row.older.Next(row.newest);
  }

  void Prefetch(size_t position, size_t size) const {
    PrefetchBytes(rows_.data() + std::min(Offset(position), rows_.size()), size);
  }

  size_t Offset(size_t position) const {
    if (row_bytes_ > 0) return position * row_bytes_;
    return LoadFixed<uint16_t>(offsets_ + position * sizeof(uint16_t));
  }
  // The `KeyHead` of a row's suffix, if one load can tell.
  std::optional<uint64_t> SuffixHead(size_t position) const {
    const size_t start = Offset(position);
    if (start + 1 + sizeof(uint64_t) > rows_.size()) [[unlikely]]
      return std::nullopt;
    const size_t size = static_cast<uint8_t>(rows_[start]);
    if (size == 0 || size >= 0x80) [[unlikely]]
      return std::nullopt;
    const size_t spare_bits = 8 * (sizeof(uint64_t) - std::min(size, sizeof(uint64_t)));
    return __builtin_bswap64(LoadFixed<uint64_t>(&rows_[start + 1])) >> spare_bits << spare_bits;
  }

  // Empty, which no row is, if the offsets are wrong.
  std::string_view RowBytes(size_t position) const {
    const size_t start = Offset(position);
    const size_t end = position + 1 < row_count_ ? Offset(position + 1) : rows_.size();
    if (start > end || end > rows_.size()) [[unlikely]]
      return {};
    return {rows_.data() + start, end - start};
  }

  size_t row_count_ = 0;
  size_t row_bytes_ = 0;
  std::string_view prefix_;
  std::string_view fingerprints_;
  const char* offsets_ = nullptr;
  std::string_view rows_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_DATA_BLOCK_H_
