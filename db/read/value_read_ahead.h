// Has the device fetch the next large values of a scan together. They lie in the order of their
// writing and not of their keys, so the kernel's own read-ahead cannot. For one thread at a time.

#ifndef SIFTDB_DB_READ_VALUE_READ_AHEAD_H_
#define SIFTDB_DB_READ_VALUE_READ_AHEAD_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/version/read_state.h"
#include "util/fs/file_system.h"
#include "util/fs/read_queue.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

class ValueReadAhead {
 public:
  static constexpr size_t kMaxValues = ReadQueue::kMaxReads;
  static constexpr uint64_t kMaxBytes = uint64_t{4} << 20;

  // `state` must outlive it.
  explicit ValueReadAhead(const ReadState& state) : state_(state) {}

  // Forgets the last lot. Does nothing more if the first of these is in the page cache.
  void Start(std::span<const ValueRef> refs);

  // False if the value is not here, whole and sound, and so has to be read as usual.
  bool Take(std::string_view key, const ValueRef& ref, std::string& value) const;

 private:
  // False if the file lacks it.
  bool StartRead(const ValueRef& ref, BatchedRead& read, ReadQueue& queue) const;

  const ReadState& state_;
  ReadRings rings_;
  std::string buffer_;
  std::vector<ValueRef> refs_;
  std::vector<BatchedRead> reads_;  // for each of those
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_VALUE_READ_AHEAD_H_
