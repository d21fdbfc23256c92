#include "table/read/table.h"

#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// Reads one of the blocks that stay in memory, and turns it into an object.
template <typename Decode>
auto LoadBlock(const TableFile& file, const BlockHandle& handle, Decode decode)
    -> decltype(decode(std::string_view())) {
  SIFTDB_ASSIGN_OR_RETURN(const BlockRef block, file.ReadBlock(handle));
  auto decoded = decode(block->bytes());
  SIFTDB_RETURN_IF_ERROR(InFile(decoded.status(), file.path(), handle.offset));
  return decoded;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Table>> Table::Open(std::unique_ptr<ReadableFile> readable,
                                                   std::filesystem::path path, BlockCache* cache) {
  SIFTDB_ASSIGN_OR_RETURN(TableFile file, TableFile::Open(std::move(readable), std::move(path)));
  const Footer& footer = file.footer();
  SIFTDB_ASSIGN_OR_RETURN(TableProperties properties,
                          LoadBlock(file, footer.properties, TableProperties::Decode));
  std::vector<BlockHandle> further_blocks;
  for (const auto& [type, handle] : properties.optional_blocks) further_blocks.push_back(handle);
  if (properties.prefix_filter.has_value()) further_blocks.push_back(*properties.prefix_filter);
  uint64_t data_bytes = footer.filter.offset;
  std::ranges::reverse(further_blocks);
  for (const BlockHandle& block : further_blocks) {
    if (block.offset > data_bytes || block.size != data_bytes - block.offset) {
      return InFile(absl::DataLossError("a further block is out of place"), file.path(),
                    footer.properties.offset);
    }
    data_bytes = block.offset;
  }
  const auto decode_index = [&](std::string_view bytes) {
    return BlockIndex::Decode(bytes, data_bytes);
  };
  SIFTDB_ASSIGN_OR_RETURN(BlockIndex index, LoadBlock(file, footer.index, decode_index));
  // So a key within the table's range always has a block.
  if (index.separator(index.block_count() - 1) != properties.largest_key) {
    return InFile(absl::DataLossError("the index and the properties disagree"), file.path(),
                  footer.index.offset);
  }
  return std::make_unique<Table>(std::move(file), std::move(properties), std::move(index), cache);
}

Table::Table(TableFile file, TableProperties properties, BlockIndex index, BlockCache* cache)
    : global_sequence_(properties.global_sequence()),
      index_(std::move(index)),
      file_(std::move(file)),
      properties_(std::move(properties)),
      cache_(cache) {}

void Table::SetGlobals(Sequence sequence, WallTime deadline) {
  properties_.MarkIngested(sequence, deadline);
  global_sequence_ = sequence;
}

Table::~Table() {
  if (cache_ == nullptr) return;
  for (size_t block = 0; block < index_.block_count(); ++block)
    cache_->Erase(index_.cache_slot(block));
}

absl::StatusOr<TableFilters> Table::ReadFilters() const {
  TableFilters filters;
  if (const BlockHandle& handle = file_.footer().filter; handle.size > 0) {
    SIFTDB_ASSIGN_OR_RETURN(filters.keys, LoadBlock(file_, handle, HashFilter::Decode));
  }
  if (const std::optional<BlockHandle>& handle = properties_.prefix_filter) {
    SIFTDB_ASSIGN_OR_RETURN(filters.prefixes, LoadBlock(file_, *handle, PrefixFilter::Decode));
  }
  return filters;
}

// Rarer ones than this say too little to count for more.
uint64_t Table::lookups_per_false_positive() const {
  constexpr double kLeastRate = 1.0 / 1024;
  return static_cast<uint64_t>(1 / std::max(kLeastRate, properties_.filter_rate));
}

uint64_t Table::AgeFilterDemand() const {
  uint64_t demand = filter_demand_;
  while (!filter_demand_.compare_exchange_weak(demand, demand - (demand + 7) / 8)) {
  }
  return demand;
}

absl::Status Table::ReadUncached(size_t block, BlockLease& lease) const {
  SIFTDB_ASSIGN_OR_RETURN(BlockRef contents, file_.ReadBlock(index_.handle(block)));
  lease.Own(std::move(contents));
  return absl::OkStatus();
}

[[gnu::flatten]] absl::StatusOr<bool> Table::FindRow(size_t block, const BlockLease& lease,
                                                     std::string_view key, KeyHash hash,
                                                     Row& row) const {
  DataBlock rows;
  const DataBlock::Match match =
      rows.Parse(lease.block()->bytes()) ? rows.Find(key, hash, row) : DataBlock::Match::kMalformed;
  if (match == DataBlock::Match::kMalformed) return MalformedBlock(block);
  ApplyGlobals(row);
  return match == DataBlock::Match::kFound;
}

[[gnu::noinline]] absl::Status Table::MalformedBlock(size_t block) const {
  // A malformed key can lead past the last block.
  return InFile(DataBlock::Malformed(), file_.path(),
                index_.handle(std::min(block, index_.block_count() - 1)).offset);
}

}  // namespace siftdb::internal
