// Compresses and frames data blocks on a second thread, a batch at a time, while the first builds
// the next batch and writes out the last. For one thread at a time.

#ifndef SIFTDB_TABLE_BUILD_PARALLEL_COMPRESSOR_H_
#define SIFTDB_TABLE_BUILD_PARALLEL_COMPRESSOR_H_

#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "table/build/table_output.h"
#include "table/format/index_block.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

class ParallelCompressor {
 public:
  // Each block goes to `output`, and its stored size to `index`, some time after it was added.
  ParallelCompressor(Codec codec, TableOutput& output, IndexBuilder& index)
      : codec_(codec), output_(output), index_(index) {}

  void Add(std::string_view contents);
  // Of the blocks that have not arrived, before compression.
  size_t pending_bytes() const { return filling_.contents.size() + away_.contents.size(); }
  // Returns once all have arrived.
  void Drain();

 private:
  struct Batch {
    std::string contents;
    std::string frames;
    std::vector<size_t> sizes;  // of the contents, and then of the frames

    void Frame(Codec codec, TableId table, uint64_t offset);
  };

  void Collect();

  const Codec codec_;
  TableOutput& output_;
  IndexBuilder& index_;
  Batch filling_;
  Batch away_;
  std::future<void> framed_;
  // Last, so that its thread has ended before the batches go. A small table never starts one.
  const std::shared_ptr<Executor> executor_ = NewThreadPool();
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BUILD_PARALLEL_COMPRESSOR_H_
