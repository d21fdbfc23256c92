// Makes one table from keys in order. For one thread at a time. After an error the file is to be
// thrown away.

#ifndef SIFTDB_TABLE_BUILD_TABLE_BUILDER_H_
#define SIFTDB_TABLE_BUILD_TABLE_BUILDER_H_

#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "table/build/data_block_builder.h"
#include "table/build/key_sampler.h"
#include "table/build/parallel_compressor.h"
#include "table/build/table_output.h"
#include "table/format/index_block.h"
#include "table/format/properties.h"
#include "table/format/table_filters.h"
#include "util/kv/expiry_forecast.h"

namespace siftdb::internal {

struct TableSettings {
  FamilyId family = FamilyId::kDefault;
  FilterSpec filter = {};
  Codec codec = Codec::kSnappy;
  size_t block_bytes = 4096;  // before compression
  TableRole role = TableRole::kMerged;
  Sequence swept_sequence = {};
  // For a caller who waits for the table. Background jobs leave the other cores to the foreground.
  bool use_second_thread = false;
};

class TableBuilder {
 public:
  TableBuilder(std::unique_ptr<WritableFile> file, TableId id, const TableSettings& settings);

  // Adds a key with its newest entry. Keys must rise.
  absl::Status Add(std::string_view key, const Entry& entry);

  // Adds to the key just added. Sequence numbers must fall.
  void AddOlder(const Entry& entry);

  // What does not follow from the rows may be changed until `Finish`.
  TableProperties& properties() { return properties_; }
  // Of the blocks finished so far; after `Finish`, of the file.
  uint64_t size_bytes() const {
    return output_.size_bytes() + (compressor_.has_value() ? compressor_->pending_bytes() : 0);
  }

  // Needs at least one key. Syncs the file, though not its directory.
  absl::Status Finish();

 private:
  void Count(const Entry& entry, size_t key_bytes);
  void FinishDataBlock(std::string_view next_key);

  TableOutput output_;
  DataBlockBuilder block_;
  IndexBuilder index_;
  FilterBuilder filters_;
  ExpiryForecast expiry_;
  KeySampler sampler_;
  TableStatistics statistics_;
  uint64_t finished_blocks_ = 0;
  TableProperties properties_;
  std::optional<ParallelCompressor> compressor_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BUILD_TABLE_BUILDER_H_
