#include "tests/table/table_bytes.h"

#include <filesystem>
#include <span>
#include <utility>

#include "table/build/data_block_builder.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {

using namespace internal;

namespace {

class StringWriter final : public WritableFile {
 public:
  explicit StringWriter(std::string& bytes) : bytes_(bytes) {}

  absl::Status Append(std::string_view head, std::string_view tail) override {
    bytes_.append(head).append(tail);
    return absl::OkStatus();
  }
  absl::Status AwaitSync() override { return absl::OkStatus(); }
  absl::Status Trim() override { return absl::OkStatus(); }

 private:
  std::string& bytes_;
};

template <typename Builder>
void AddOlderEntries(const Entries& entries, Builder& builder) {
  for (const OwnedEntry& entry : std::span(entries).subspan(1)) builder.AddOlder(entry.view());
}

// Frames and envelopes both end with a checksum of the rest.
void RepairChecksum(std::span<char> bytes, uint64_t seed) {
  if (bytes.size() < sizeof(uint64_t)) return;
  const size_t checked = bytes.size() - sizeof(uint64_t);
  StoreFixed(bytes.data() + checked, Checksum({bytes.data(), checked}, seed));
}

}  // namespace

std::string BuildDataBlock(const EntryModel& model) {
  DataBlockBuilder builder(DataBlockBuilder::kMaxTargetBytes);
  for (const auto& [key, entries] : model) {
    EXPECT_TRUE(builder.TryAdd(key, HashKey(key), entries.front().view()));
    AddOlderEntries(entries, builder);
  }
  return std::string(builder.Finish());
}

std::string BuildTable(const EntryModel& model, const TableSettings& settings) {
  std::string bytes;
  TableBuilder builder(std::make_unique<StringWriter>(bytes), kTestTableId, settings);
  for (const auto& [key, entries] : model) {
    EXPECT_OK(builder.Add(key, entries.front().view()));
    AddOlderEntries(entries, builder);
  }
  EXPECT_OK(builder.Finish());
  EXPECT_EQ(builder.size_bytes(), bytes.size());
  return bytes;
}

absl::StatusOr<std::unique_ptr<Table>> OpenTable(SimulatedFileSystem& files, std::string bytes,
                                                 BlockCache* cache) {
  const std::filesystem::path path = kTestTablePath;
  SIFTDB_RETURN_IF_ERROR(files.CreateDirectories(path.parent_path()));
  files.WriteFile(path, std::move(bytes));
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, files.OpenDirectory(path.parent_path()));
  SIFTDB_ASSIGN_OR_RETURN(auto file, directory->Open(path.filename(), ReadMode::kCached));
  return Table::Open(std::move(file), path, cache);
}

absl::StatusOr<Entries> LookUp(const Table& table, std::string_view key,
                               const BlockAccess& access) {
  const size_t block = table.index().Find(key);
  if (block == table.index().block_count()) return Entries();
  BlockLease lease;
  SIFTDB_RETURN_IF_ERROR(table.Fetch(block, access, lease));
  table.Offer(block, access, *lease.block(), Admission::kWhileThereIsRoom);
  Row row;
  SIFTDB_ASSIGN_OR_RETURN(const bool found, table.FindRow(block, lease, key, HashKey(key), row));
  if (!found) return Entries();
  SIFTDB_RETURN_IF_ERROR(
      table.ForEachEntry(block, row, [](const Entry&) { return true; }).status());
  return EntriesOf(row);
}

void RepairEnvelope(std::string& sealed) { RepairChecksum(sealed, 0); }

void RepairFrame(std::string& file, BlockHandle handle, TableId id) {
  RepairChecksum(std::span(file).subspan(handle.offset, handle.size), Raw(id) + handle.offset);
}

void RepairTable(std::string& file) {
  if (file.size() < Footer::kBytes) return;
  const size_t footer_offset = file.size() - Footer::kBytes;
  const std::string_view bytes = file;
  RepairChecksum(std::span(file).subspan(footer_offset), 0);
  const auto footer = Footer::Decode(bytes.substr(footer_offset), footer_offset);
  if (!footer.ok()) return;
  for (const BlockHandle& handle : {footer->filter, footer->index, footer->properties}) {
    RepairFrame(file, handle, footer->id);
  }

  const auto index_block = DecodeFrame(bytes.substr(footer->index.offset, footer->index.size),
                                       footer->id, footer->index.offset);
  if (!index_block.ok()) return;
  const auto index = BlockIndex::Decode((*index_block)->bytes(), footer->filter.offset);
  for (size_t block = 0; index.ok() && block < index->block_count(); ++block) {
    RepairFrame(file, index->handle(block), footer->id);
  }
}

}  // namespace siftdb::test
