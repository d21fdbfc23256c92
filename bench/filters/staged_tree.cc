#include "bench/filters/staged_tree.h"

#include <algorithm>
#include <string_view>

#include "bench/support/check.h"

namespace siftdb::bench {
namespace {

// The defaults, except that fewer keys get smaller buffers, to make a tree of the same shape.
Options TreeOptions(size_t keys, int bits_per_key) {
  constexpr size_t kFullSizeKeys = 5'000'000;
  Options options;
  options.filter_bits_per_key = bits_per_key;
  options.write_buffer_size = std::clamp(options.write_buffer_size * keys / kFullSizeKeys,
                                         kMinWriteBufferBytes, options.write_buffer_size);
  return options;
}

}  // namespace

StagedTree::StagedTree(const FilterBenchmarkSettings& settings, int bits_per_key)
    : bits_per_key_(bits_per_key),
      dataset_(settings.shape, settings.keys),
      misses_(dataset_.MissingReads(settings.keys)),
      directory_(settings.directory),
      db_(ValueOrFail(DB::Open(directory_.path(), TreeOptions(settings.keys, bits_per_key)))) {
  const Script fill = dataset_.RandomFill();
  for (const Step& put : fill.steps()) CheckOk(db_->Put(put.key(), put.value()));
  CheckOk(db_->WaitForCompactions());
}

void StagedTree::AdvanceTo(Stage stage) {
  if (stage == stage_) return;
  if (IsCompacted(stage) && !IsCompacted(stage_)) CheckOk(db_->Compact());
  if (!IsCold(stage)) Warm();
  stage_ = stage;
}

// A scan brings every page back, and reads of stored keys fill the block cache.
void StagedTree::Warm() {
  constexpr size_t kKeysPerWarmingRead = 25;
  CheckOk(db_->Scan({}, [](std::string_view, std::string_view) { return true; }));
  const Script reads = dataset_.UniformReads(dataset_.keys() / kKeysPerWarmingRead);
  for (const Step& read : reads.steps()) {
    if (ValueOrFail(db_->Get(read.key())) != read.value()) FailAt(read);
  }
}

Steps StagedTree::NextMisses(size_t count) {
  if (unused_misses_.size() < count) unused_misses_ = misses_.steps();
  const Steps next = unused_misses_.first(count);
  unused_misses_ = unused_misses_.subspan(count);
  return next;
}

}  // namespace siftdb::bench
