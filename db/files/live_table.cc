#include "db/files/live_table.h"

#include <algorithm>
#include <utility>

#include "table/format/block_frame.h"
#include "table/format/index_block.h"

namespace siftdb::internal {

LiveTable::LiveTable(std::shared_ptr<TableHandle> handle, std::optional<std::string_view> first_key)
    : handle_(std::move(handle)),
      table_(handle_->table()),
      first_key_(first_key.value_or(properties().smallest_key)),
      is_trimmed_(first_key_ != properties().smallest_key) {
  if (is_trimmed_) share_ = ShareWithin({});
}

double LiveTable::ShareWithin(const KeySpan& keys) const {
  const BlockIndex& index = table_.index();
  // A key is taken to lie in the middle of its block, and any two in one block to be neighbours.
  const auto offset_of = [&](std::optional<std::string_view> key) -> uint64_t {
    if (!key.has_value() || *key > properties().largest_key) return index.data_bytes();
    if (*key <= properties().smallest_key) return 0;
    const BlockHandle block = index.handle(index.Find(*key));
    return block.offset + block.size / 2;
  };
  const uint64_t begin = offset_of(std::max<std::string_view>(keys.begin, first_key_));
  return static_cast<double>(std::max(offset_of(keys.end), begin) - begin) /
         static_cast<double>(std::max<uint64_t>(index.data_bytes(), 1));
}

FileMetadata LiveTable::Metadata(uint8_t level, Epoch epoch) const {
  return {level,
          number(),
          file_bytes(),
          table_.file().footer().id,
          properties().global_sequence(),
          properties().global_deadline(),
          epoch,
          std::pair(first_key_, properties().largest_key)};
}

}  // namespace siftdb::internal
