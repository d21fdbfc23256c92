#include "table/build/parallel_compressor.h"

#include <utility>

#include "util/sync/beside.h"

namespace siftdb::internal {

void ParallelCompressor::Add(std::string_view contents) {
  constexpr size_t kBatchBytes = size_t{512} << 10;
  filling_.contents.append(contents);
  filling_.sizes.push_back(contents.size());
  if (filling_.contents.size() < kBatchBytes) return;

  Collect();
  std::swap(filling_, away_);
  framed_ =
      RunBeside(*executor_, [this, table = output_.footer().id, offset = output_.size_bytes()] {
        away_.Frame(codec_, table, offset);
      });
}

void ParallelCompressor::Drain() {
  Collect();
  std::swap(filling_, away_);
  away_.Frame(codec_, output_.footer().id, output_.size_bytes());
  Collect();
}

void ParallelCompressor::Collect() {
  if (framed_.valid()) framed_.get();
  output_.AddFrames(away_.frames);
  for (const size_t size : away_.sizes) index_.AddSize(size);
  away_.contents.clear();
  away_.frames.clear();
  away_.sizes.clear();
}

void ParallelCompressor::Batch::Frame(Codec codec, TableId table, uint64_t offset) {
  std::string_view rest = contents;
  for (size_t& size : sizes) {
    const size_t start = frames.size();
    AppendDataFrame(rest.substr(0, size), codec, table, offset + start, frames);
    rest.remove_prefix(std::exchange(size, frames.size() - start));
  }
}

}  // namespace siftdb::internal
