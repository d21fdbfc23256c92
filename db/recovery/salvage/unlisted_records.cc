#include "db/recovery/salvage/unlisted_records.h"

#include <algorithm>
#include <iterator>

#include "table/blob/value_record.h"
#include "util/base/coding.h"
#include "util/base/compression.h"
#include "util/base/hash.h"

namespace siftdb::internal {
namespace {

// The list that `rest` starts with, if it is that of the chunks `before`. Otherwise empty.
std::string_view ListOfChunks(std::string_view before, std::string_view rest) {
  ByteReader reader(rest);
  size_t count = 0;
  for (size_t left = before.size(); left > 0; ++count) {
    const auto stored_bytes = reader.Fixed<uint32_t>();
    reader.Bytes(kChunkEntryBytes - sizeof stored_bytes);
    if (!reader.ok() || stored_bytes == 0 || stored_bytes > std::min(left, kValueChunkBytes))
      return {};
    left -= stored_bytes;
  }
  ByteReader first(rest);
  const std::string_view chunk = before.substr(0, first.Fixed<uint32_t>());
  first.Fixed<Codec>();
  return rest.substr(0,
                     Checksum(chunk, 0) == first.Fixed<uint64_t>() ? count * kChunkEntryBytes : 0);
}

}  // namespace

UnlistedRecords::UnlistedRecords(std::string_view file) {
  std::map<std::string_view, size_t> firsts;
  for (size_t start = 0, end = 1; end < file.size(); ++end) {
    const std::string_view list = ListOfChunks(file.substr(start, end - start), file.substr(end));
    if (list.empty()) continue;
    records_.push_back({start, std::string(list)});
    start = end += list.size();
    const auto [first, is_new] = firsts.try_emplace(list, records_.size() - 1);
    if (!is_new) records_[first->second].has_twin = records_.back().has_twin = true;
  }
}

std::optional<uint64_t> UnlistedRecords::PositionOf(std::string_view key, const ValueRef& ref) {
  const auto next = known_.lower_bound(ref.address);
  size_t begin = next != known_.begin() ? std::prev(next)->second + 1 : 0;
  size_t end = next != known_.end() ? next->second + 1 : records_.size();
  const uint64_t seed = Raw(HashKey(key));
  // From both ends, as keys may have been written in either order.
  for (bool from_front = true; begin < end && tries_left_-- > 0; from_front = !from_front) {
    const size_t index = from_front ? begin++ : --end;
    if (Checksum(records_[index].chunk_list, seed) != ref.checksum) continue;
    if (!records_[index].has_twin) known_[ref.address] = index;
    return records_[index].position;
  }
  return std::nullopt;
}

}  // namespace siftdb::internal
