#include "table/build/table_builder.h"

#include <cassert>
#include <utility>

#include "util/base/status.h"

namespace siftdb::internal {

TableBuilder::TableBuilder(std::unique_ptr<WritableFile> file, TableId id,
                           const TableSettings& settings)
    : output_(std::move(file), id), block_(settings.block_bytes), filters_(settings.filter) {
  properties_.family = settings.family;
  properties_.role = settings.role;
  properties_.swept_sequence = settings.swept_sequence;
  properties_.codec = settings.codec;
  if (settings.use_second_thread) compressor_.emplace(settings.codec, output_, index_);
}

absl::Status TableBuilder::Add(std::string_view key, const Entry& entry) {
  assert(properties_.key_count == 0 || properties_.largest_key < key);
  const KeyHash hash = HashKey(key);
  while (!block_.TryAdd(key, hash, entry)) {
    FinishDataBlock(key);
    SIFTDB_RETURN_IF_ERROR(output_.WriteFullChunks());
  }
  filters_.Add(key, hash);
  sampler_.Add({hash, finished_blocks_, key.size() + entry.weight_bytes() + 1, entry.deadline()});
  properties_.CountKey(key);
  Count(entry, key.size());
  return absl::OkStatus();
}

void TableBuilder::AddOlder(const Entry& entry) {
  block_.AddOlder(entry);
  Count(entry, 0);
}

absl::Status TableBuilder::Finish() {
  assert(!block_.empty());
  FinishDataBlock(properties_.largest_key);
  if (compressor_.has_value()) compressor_->Drain();
  output_.AddFilters(filters_.Finish(Raw(output_.footer().id)), filters_.spec(), properties_);
  output_.footer().index = output_.AddBlock(index_.Encode(), properties_.codec);
  if (properties_.role != TableRole::kIngested)
    properties_.stale_at = expiry_.StaleAt(properties_.key_bytes + properties_.value_bytes +
                                           properties_.referenced_bytes);
  statistics_.samples = sampler_.Finish();
  properties_.statistics = statistics_;
  return output_.Finish(properties_);
}

void TableBuilder::Count(const Entry& entry, size_t key_bytes) {
  properties_.CountEntry(entry);
  statistics_.operand_count += entry.is_operand() ? 1 : 0;
  if (entry.value.size() > statistics_.largest_value_bytes && entry.is_value() && !entry.is_ref())
    statistics_.largest_value_bytes =
        std::max<uint64_t>(statistics_.largest_value_bytes, entry.payload().size());
  if (!entry.expires()) [[likely]]
    return;
  statistics_.first_deadline = std::min(statistics_.first_deadline, entry.deadline());
  properties_.has_deadlines = true;
  expiry_.Add(entry.deadline(), key_bytes + entry.weight_bytes());
}

void TableBuilder::FinishDataBlock(std::string_view next_key) {
  ++finished_blocks_;
  index_.AddSeparator(properties_.largest_key, next_key);
  if (compressor_.has_value()) return compressor_->Add(block_.Finish());
  index_.AddSize(output_.AddDataBlock(block_.Finish(), properties_.codec).size);
}

}  // namespace siftdb::internal
