#include "table/format/index_block.h"

#include <limits>

namespace siftdb::internal {

void IndexBuilder::AddSeparator(std::string_view last_key, std::string_view next_key) {
  // Between "apple" and "apricot", "apr" will do.
  const size_t needed = SharedPrefixSize(last_key, next_key) + 1;
  const bool shorter = needed < next_key.size() && needed < last_key.size();
  separators_.emplace_back(shorter ? next_key.substr(0, needed) : last_key);
}

std::string IndexBuilder::Encode() const {
  const std::string_view first = separators_.front();
  const size_t shared = SharedPrefixSize(first, separators_.back());
  std::string out;
  AppendString(out, first.substr(0, shared));
  AppendVarint(out, sizes_.size());
  for (size_t block = 0; block < sizes_.size(); ++block) {
    AppendVarint(out, sizes_[block]);
    AppendString(out, std::string_view(separators_[block]).substr(shared));
  }
  return out;
}

absl::StatusOr<BlockIndex> BlockIndex::Decode(std::string_view bytes, uint64_t data_bytes) {
  ByteReader reader(bytes);
  const std::string_view prefix = reader.String();
  const size_t count = reader.Count(2);
  std::vector<std::string_view> suffixes(count);
  std::vector<Place> places(count + 1);
  bool sound = count > 0 && bytes.size() <= std::numeric_limits<uint32_t>::max();
  for (size_t block = 0; sound && block < count; ++block) {
    const uint64_t size = reader.Varint();
    suffixes[block] = reader.String();
    sound = size <= data_bytes - places[block].offset &&
            (block == 0 || CompareKeys(suffixes[block - 1], suffixes[block]) < 0);
    places[block + 1].offset = places[block].offset + size;
  }
  if (!sound || !reader.finished() || places.back().offset != data_bytes) {
    return absl::DataLossError("the table index is malformed");
  }
  return BlockIndex(KeyIndex(prefix, suffixes), std::move(places));
}

}  // namespace siftdb::internal
