// Which keys of a family are alive, and how large they are. It keeps no values. For one thread.

#ifndef SIFTDB_TESTS_CLIFFS_LIVE_DATA_H_
#define SIFTDB_TESTS_CLIFFS_LIVE_DATA_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/base/clock.h"

namespace siftdb::test {

class LiveData {
 public:
  // A value, or an operand that was appended to it.
  struct Piece {
    size_t bytes;
    internal::WallTime deadline;
  };
  using Keys = std::map<std::string, std::vector<Piece>>;

  void Put(const std::string& key, Piece value) { keys_[key] = {value}; }
  void Append(const std::string& key, Piece operand) { keys_[key].push_back(operand); }
  void Delete(const std::string& key) { deaths_ += keys_.erase(key); }
  void DeleteRange(const std::string& begin, const std::string& end);
  void Expire(internal::WallTime now);

  const Keys& keys() const { return keys_; }
  std::optional<std::string> FirstFrom(const std::string& key) const;
  std::optional<std::string> LastBefore(const std::string& key) const;
  size_t ValueBytes(const std::string& key) const;

  // Of keys, values and deadlines.
  uint64_t TotalBytes() const;
  // How often a key has been deleted or has expired.
  uint64_t deaths() const { return deaths_; }

 private:
  Keys keys_;
  uint64_t deaths_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_CLIFFS_LIVE_DATA_H_
