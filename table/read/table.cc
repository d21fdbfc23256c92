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
                                                   std::filesystem::path path, BlockCache* cache,
                                                   Sequence ingested_as) {
  SIFTDB_ASSIGN_OR_RETURN(TableFile file, TableFile::Open(std::move(readable), std::move(path)));
  const Footer& footer = file.footer();
  SIFTDB_ASSIGN_OR_RETURN(TableProperties properties,
                          LoadBlock(file, footer.properties, TableProperties::Decode));
  if (ingested_as != Sequence{}) properties.MarkIngested(ingested_as);
  const BlockHandle prefix_filter =
      properties.prefix_filter.value_or(BlockHandle{footer.filter.offset, 0});
  if (prefix_filter.offset > footer.filter.offset || prefix_filter.end() != footer.filter.offset) {
    return InFile(absl::DataLossError("the prefix filter is out of place"), file.path(),
                  footer.properties.offset);
  }
  const auto decode_index = [&](std::string_view bytes) {
    return BlockIndex::Decode(bytes, prefix_filter.offset);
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
    : base_sequence_(properties.base_sequence()),
      index_(std::move(index)),
      file_(std::move(file)),
      properties_(std::move(properties)),
      cache_(cache) {}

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

absl::Status Table::ReadUncached(size_t block, BlockLease& lease) const {
  SIFTDB_ASSIGN_OR_RETURN(BlockRef contents, file_.ReadBlock(index_.handle(block)));
  lease.Own(std::move(contents));
  return absl::OkStatus();
}

absl::StatusOr<bool> Table::FindRow(size_t block, const BlockLease& lease, std::string_view key,
                                    KeyHash hash, Row& row) const {
  DataBlock rows;
  const DataBlock::Match match =
      rows.Parse(lease.block()->bytes()) ? rows.Find(key, hash, row) : DataBlock::Match::kMalformed;
  if (match == DataBlock::Match::kMalformed) return MalformedBlock(block);
  Date(row);
  return match == DataBlock::Match::kFound;
}

absl::Status Table::MalformedBlock(size_t block) const {
  // A malformed key can lead past the last block.
  return InFile(DataBlock::Malformed(), file_.path(),
                index_.handle(std::min(block, index_.block_count() - 1)).offset);
}

}  // namespace siftdb::internal
