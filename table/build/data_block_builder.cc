#include "table/build/data_block_builder.h"

#include <algorithm>
#include <cassert>

#include "table/format/data_block.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

// A fingerprint and, mostly, one byte for the suffix's size.
constexpr size_t kRowOverheadBytes = 2;

// Tiny rows count as this large, which is 256 to a usual block. More would share fingerprints, and
// make a lookup wait for them all to be decompressed.
constexpr size_t kLeastRowBytes = 16;

}  // namespace

DataBlockBuilder::DataBlockBuilder(size_t target_bytes) : target_bytes_(target_bytes) {
  assert(target_bytes <= kMaxTargetBytes);
}

bool DataBlockBuilder::TryAdd(std::string_view key, KeyHash hash, const Entry& entry) {
  if (empty()) first_key_ = key;
  // Keys rise, so what this one shares with the first is the prefix of the whole block.
  const size_t shared = SharedPrefixSize(first_key_, key);
  const std::string_view rest = key.substr(shared);
  const bool are_equal = AreRowsEqual();
  const size_t overhead = kRowOverheadBytes + (are_equal ? 0 : sizeof(uint16_t));
  const size_t size_so_far =
      std::max(waiting_size_ + shared_total_ + rows_.size() * overhead - rows_.size() * shared,
               rows_.size() * kLeastRowBytes);
  if (!empty() && size_so_far + rest.size() + entry.value.size() > target_bytes_) return false;

  are_equal_but_last_ = are_equal;
  rows_.push_back({waiting_size_, static_cast<uint32_t>(key.size()), static_cast<uint32_t>(shared),
                   Fingerprint(hash)});
  shared_total_ += shared;
  AppendEntry(StoreBytes(Reserve(rest.size() + kMaxVarintBytes + entry.value.size()), rest), entry);
  return true;
}

void DataBlockBuilder::AddOlder(const Entry& entry) {
  Reserve(2 * kMaxVarintBytes + entry.value.size());
  // The entry before was written as the row's last, so it now needs its flag and its size.
  char* const tag = &waiting_[last_entry_start_];
  ByteReader previous({tag, waiting_size_ - last_entry_start_});
  char* const value = tag + VarintSize(previous.Varint());
  const size_t size = previous.remaining();
  *tag = static_cast<char>(*tag | EntryTag::kHasOlder);
  std::memmove(value + VarintSize(size), value, size);
  AppendEntry(StoreVarint(value, size) + size, entry);
}

bool DataBlockBuilder::AreRowsEqual() const {
  if (rows_.size() < 2) return true;
  const WaitingRow& last = rows_.back();
  const WaitingRow& first = rows_.front();
  return are_equal_but_last_ && last.key_size == first.key_size &&
         waiting_size_ - last.start + last.shared == rows_[1].start + first.shared;
}

char* DataBlockBuilder::Reserve(size_t size) {
  if (waiting_size_ + size > waiting_.size()) waiting_.resize(waiting_size_ + size + target_bytes_);
  return &waiting_[waiting_size_];
}

void DataBlockBuilder::AppendEntry(char* to, const Entry& entry) {
  last_entry_start_ = to - waiting_.data();
  to = StoreBytes(StoreVarint(to, EntryTag::For(entry, false).bits), entry.value);
  waiting_size_ = to - waiting_.data();
}

std::string_view DataBlockBuilder::Finish() {
  const size_t count = rows_.size();
  const size_t prefix = rows_.back().shared;
  const size_t bound = 3 * kMaxVarintBytes + prefix + waiting_size_ + shared_total_ -
                       count * prefix + count * (3 + kMaxVarintBytes);
  if (block_.size() < bound) block_.resize(bound);

  const std::string_view first_key = first_key_;
  const bool has_offsets = count == 1 || !are_equal_but_last_;
  char* next = block_.data();
  if (!has_offsets) {
    const size_t suffix = first_key.size() - prefix;
    const size_t row_bytes = VarintSize(suffix) + suffix + rows_[1].start;
    next = StoreFixed(StoreVarint(next, 0), static_cast<uint16_t>(row_bytes));
  }
  char* const fingerprints =
      StoreBytes(StoreVarint(StoreVarint(next, count), prefix), first_key.substr(0, prefix));
  char* const offsets = fingerprints + count;
  char* const rows = offsets + (has_offsets ? count * sizeof(uint16_t) : 0);
  next = rows;
  for (size_t i = 0; i < count; ++i) {
    const WaitingRow& row = rows_[i];
    const size_t end = i + 1 < count ? rows_[i + 1].start : waiting_size_;
    fingerprints[i] = static_cast<char>(row.fingerprint);
    if (has_offsets) StoreFixed(offsets + i * sizeof(uint16_t), static_cast<uint16_t>(next - rows));
    next = StoreVarint(next, row.key_size - prefix);
    next = StoreBytes(next, {first_key.data() + prefix, row.shared - prefix});
    next = StoreBytes(next, {waiting_.data() + row.start, end - row.start});
  }
  rows_.clear();
  shared_total_ = waiting_size_ = 0;
  return {block_.data(), next};
}

}  // namespace siftdb::internal
