// Has the device fetch many large values together, for a scan or a batch of lookups. They lie in
// the order of their writing and not of their keys, so the kernel's own read-ahead cannot. For one
// thread at a time.

#ifndef SIFTDB_DB_READ_VALUE_READ_AHEAD_H_
#define SIFTDB_DB_READ_VALUE_READ_AHEAD_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "db/files/value_file.h"
#include "db/version/read_state.h"
#include "table/read/block_access.h"
#include "util/fs/file_system.h"
#include "util/fs/read_queue.h"
#include "util/kv/value_ref.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

class ValueReadAhead {
 public:
  // `state` must outlive it.
  ValueReadAhead(const ReadState& state, CacheUse cache_use)
      : state_(state), cache_use_(cache_use) {}

  // A lot is bounded in values and in bytes.
  bool is_full() const { return records_.size() == ReadQueue::kMaxReads || bytes_ >= kMaxBytes; }

  // Unless it is in the cache.
  void Add(std::string_view key, const ValueRef& ref);
  // Starts the reads, and waits for those that go straight into the lot's memory. It does nothing
  // if the first few are in the page cache, where reading ahead would only cost a copy.
  void Read();
  // The value's record, unchecked. Empty if it is not here, and so has to be read as usual.
  std::string_view RecordOf(const ValueRef& ref) const;
  void Clear();

 private:
  static constexpr uint64_t kMaxBytes = uint64_t{4} << 20;

  struct Record {
    ValueRef ref;
    const ValueFile* file;
    uint64_t position;
    const BatchedRead* read = nullptr;  // that takes it in, after `Read`
  };

  static bool IsInPageCache(const Record& record);

  const ReadState& state_;
  const CacheUse cache_use_;
  std::vector<Record> records_;
  uint64_t bytes_ = 0;
  std::vector<BatchedRead> reads_;
  AlignedBuffer buffer_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_VALUE_READ_AHEAD_H_
