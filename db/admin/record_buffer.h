// Records in memory, which come out in key order.

#ifndef SIFTDB_DB_ADMIN_RECORD_BUFFER_H_
#define SIFTDB_DB_ADMIN_RECORD_BUFFER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "db/api/admin.h"
#include "util/memory/arena.h"

namespace siftdb::internal {

class RecordBuffer {
 public:
  explicit RecordBuffer(size_t expected_bytes) : arena_(expected_bytes) {}

  void Add(std::string_view key, std::string_view value);

  // The list of slots may have twice the room that it uses.
  size_t memory_bytes() const { return arena_.used_bytes() + 2 * slots_.size() * sizeof(Slot); }

  // Gives `sink` each key once, with the value that was added last.
  absl::Status Drain(admin::RecordSink sink);

 private:
  // A record is:  | key size u32 | value size u32 | position u64 | key | value |
  struct Slot {
    uint64_t head;  // of the key, after the bytes that all keys share
    const char* record;

    std::string_view key() const;
    std::string_view value() const;
    uint64_t position() const;
  };

  void Sort();

  Arena arena_;
  std::vector<Slot> slots_;
  size_t shared_bytes_ = 0;
  bool is_sorted_ = true;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ADMIN_RECORD_BUFFER_H_
