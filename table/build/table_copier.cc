#include "table/build/table_copier.h"

#include <string>

#include "table/format/data_block.h"
#include "table/read/data_frames.h"
#include "util/sync/beside.h"

namespace siftdb::internal {
namespace {

// `key` is only for its memory.
absl::Status AddKeysOf(const Table& table, size_t block, std::string_view frame, std::string& key,
                       FilterBuilder& filters) {
  SIFTDB_ASSIGN_OR_RETURN(const BlockRef contents,
                          table.file().DecodeBlock(frame, table.index().handle(block).offset));
  DataBlock rows;
  if (!rows.Parse(contents->bytes())) return table.MalformedBlock(block);
  key.resize(std::max(key.size(), contents->bytes().size()));
  char* const after_prefix = StoreBytes(key.data(), rows.prefix());
  for (size_t position = 0; position < rows.row_count(); ++position) {
    std::string_view suffix;
    if (!rows.ReadSuffix(position, suffix)) return table.MalformedBlock(block);
    const std::string_view whole(key.data(), StoreBytes(after_prefix, suffix));
    filters.Add(whole, HashKey(whole));
  }
  return absl::OkStatus();
}

absl::StatusOr<TableFilters> BuildFilters(const Table& table, const FilterSpec& spec, uint64_t seed,
                                          Interruption interruption) {
  if (spec.bits_per_key <= 0) return TableFilters();
  FilterBuilder builder(spec);
  std::string key;
  SIFTDB_RETURN_IF_ERROR(
      ForEachDataFrame(table, interruption, [&](size_t block, std::string_view frame) {
        return AddKeysOf(table, block, frame, key, builder);
      }));
  return builder.Finish(seed);
}

}  // namespace

absl::Status TableCopier::Copy(const Table& source, Interruption interruption) {
  SIFTDB_RETURN_IF_ERROR(CopyDataBlocks(source, interruption));
  const TableFile& file = source.file();
  if (const std::optional<BlockHandle>& handle = source.properties().prefix_filter) {
    SIFTDB_ASSIGN_OR_RETURN(properties_.prefix_filter, CopyBlock(file, *handle));
  }
  SIFTDB_ASSIGN_OR_RETURN(output_.footer().filter, CopyBlock(file, file.footer().filter));
  SIFTDB_ASSIGN_OR_RETURN(output_.footer().index, CopyBlock(file, file.footer().index));
  return output_.Sync();
}

absl::Status TableCopier::CopyWithNewFilters(const Table& source, const FilterSpec& spec,
                                             Executor& executor, Interruption interruption) {
  auto building = RunBeside(executor, [&, seed = Raw(output_.footer().id)] {
    return BuildFilters(source, spec, seed, interruption);
  });
  absl::Status copied = CopyDataBlocks(source, interruption);
  if (copied.ok()) copied = output_.Sync();
  SIFTDB_ASSIGN_OR_RETURN(const TableFilters filters, building.get());
  SIFTDB_RETURN_IF_ERROR(copied);
  output_.AddFilters(filters, spec, properties_);
  SIFTDB_ASSIGN_OR_RETURN(output_.footer().index,
                          CopyBlock(source.file(), source.file().footer().index));
  return absl::OkStatus();
}

absl::Status TableCopier::CopyDataBlocks(const Table& source, Interruption interruption) {
  properties_ = source.properties();
  properties_.optional_blocks.clear();  // they might describe the file as it was
  return ForEachDataFrame(source, interruption, [&](size_t block, std::string_view frame) {
    SIFTDB_RETURN_IF_ERROR(source.file().CheckBlock(frame, source.index().handle(block).offset));
    output_.AddFrameCopy(frame);
    return output_.WriteFullChunks();
  });
}

absl::StatusOr<BlockHandle> TableCopier::CopyBlock(const TableFile& source,
                                                   const BlockHandle& handle) {
  if (handle.size == 0) return BlockHandle{output_.size_bytes(), 0};
  std::string frame(handle.size, '\0');
  SIFTDB_RETURN_IF_ERROR(source.ReadStored(handle.offset, frame));
  SIFTDB_RETURN_IF_ERROR(source.CheckBlock(frame, handle.offset));
  return output_.AddFrameCopy(frame);
}

}  // namespace siftdb::internal
