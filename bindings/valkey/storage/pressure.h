// Foresees the database's write stalls, so that writers can wait somewhere other than inside a
// write. It goes by the bounds in docs/architecture.md. Any thread may make any call.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_PRESSURE_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_PRESSURE_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "siftdb/db.h"

namespace siftdb::valkey {

class Pressure {
 public:
  // How long to wait before measuring again.
  static constexpr std::chrono::milliseconds kPause{2};

  Pressure(DB& db, size_t write_buffer_bytes) : db_(db), write_buffer_bytes_(write_buffer_bytes) {}

  // Measuring looks at every table, so this does it only now and then.
  void NoteWrite(size_t size_bytes);
  void Measure();

  // As of the last measurement. Never while writes fail, since those do not wait.
  bool is_high() const { return is_high_; }

 private:
  DB& db_;
  const size_t write_buffer_bytes_;
  std::atomic<size_t> unmeasured_bytes_ = 0;
  std::atomic<bool> is_high_ = false;

  std::mutex mutex_;
  uint64_t compactions_ = 0;
  std::chrono::steady_clock::time_point last_compaction_;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_PRESSURE_H_
