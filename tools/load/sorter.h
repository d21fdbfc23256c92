// Sorts any number of records in bounded memory. While the caller fills one buffer, a second thread
// sorts the last and spills it to disk.

#ifndef SIFTDB_TOOLS_LOAD_SORTER_H_
#define SIFTDB_TOOLS_LOAD_SORTER_H_

#include <atomic>
#include <filesystem>
#include <future>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tools/load/record_buffer.h"
#include "tools/load/spill.h"

namespace siftdb::tools {

class Sorter {
 public:
  Sorter(size_t memory_bytes, std::filesystem::path spill_directory);

  absl::Status Add(std::string_view key, std::string_view value);

  // Once, at the end: gives `sink` each key in order, with the value that was added last.
  absl::Status Drain(RecordSink sink);

 private:
  struct Run {
    std::unique_ptr<Spill> spill;
    int merges = 0;  // that its records have been through
  };

  size_t RunsPerMerge() const;
  absl::Status WaitForSpill();
  absl::Status SpillBuffer(RecordBuffer& buffer);
  absl::Status AddRun(int merges, absl::FunctionRef<absl::Status(RecordSink)> fill);
  absl::Status MergeIntoRun(size_t count);
  // Takes the newest `count` runs away.
  absl::Status MergeRuns(size_t count, RecordSink sink);

  const size_t buffer_bytes_;
  const std::filesystem::path spill_directory_;
  std::atomic<size_t> largest_record_bytes_ = 0;
  std::unique_ptr<RecordBuffer> filling_;
  std::vector<Run> runs_;  // oldest first; the second thread's while it runs
  // Last, so that it is waited for before the rest goes.
  std::future<absl::Status> spilling_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_LOAD_SORTER_H_
