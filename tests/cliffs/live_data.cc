#include "tests/cliffs/live_data.h"

#include <algorithm>
#include <iterator>

namespace siftdb::test {

void LiveData::DeleteRange(const std::string& begin, const std::string& end) {
  const size_t before = keys_.size();
  keys_.erase(keys_.lower_bound(begin), keys_.lower_bound(end));
  deaths_ += before - keys_.size();
}

// A piece that expires acts as a deletion, so it takes the earlier ones along.
void LiveData::Expire(internal::WallTime now) {
  for (auto key = keys_.begin(); key != keys_.end();) {
    std::vector<Piece>& pieces = key->second;
    const auto expired = std::find_if(pieces.rbegin(), pieces.rend(),
                                      [now](const Piece& piece) { return piece.deadline <= now; });
    pieces.erase(pieces.begin(), expired.base());
    deaths_ += pieces.empty() ? 1 : 0;
    key = pieces.empty() ? keys_.erase(key) : std::next(key);
  }
}

std::optional<std::string> LiveData::FirstFrom(const std::string& key) const {
  const auto found = keys_.lower_bound(key);
  return found == keys_.end() ? std::nullopt : std::optional(found->first);
}

std::optional<std::string> LiveData::LastBefore(const std::string& key) const {
  const auto found = keys_.lower_bound(key);
  return found == keys_.begin() ? std::nullopt : std::optional(std::prev(found)->first);
}

size_t LiveData::ValueBytes(const std::string& key) const {
  size_t bytes = 0;
  if (const auto found = keys_.find(key); found != keys_.end()) {
    for (const Piece& piece : found->second) bytes += piece.bytes;
  }
  return bytes;
}

uint64_t LiveData::TotalBytes() const {
  uint64_t bytes = 0;
  for (const auto& [key, pieces] : keys_) {
    bytes += key.size();
    for (const Piece& piece : pieces)
      bytes += piece.bytes + (piece.deadline == internal::kNever ? 0 : sizeof piece.deadline);
  }
  return bytes;
}

}  // namespace siftdb::test
