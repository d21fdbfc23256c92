#include "db/engine/checkpoint.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/catalog/catalog.h"
#include "db/compaction/flush_job.h"
#include "db/compaction/plan.h"
#include "db/files/live_table.h"
#include "db/files/output_path.h"
#include "db/files/table_cache.h"
#include "db/files/value_file.h"
#include "db/files/value_file_writer.h"
#include "db/format/manifest_edit.h"
#include "db/recovery/database_builder.h"
#include "db/version/range_tombstone_table.h"
#include "db/version/read_state.h"
#include "db/version/run.h"
#include "db/version/value_file_set.h"
#include "db/version/version.h"
#include "siftdb/family.h"
#include "siftdb/limits.h"
#include "table/blob/value_file_format.h"
#include "table/read/table_file.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {
namespace {

using StoredReader = absl::FunctionRef<absl::Status(uint64_t offset, std::span<char> buffer)>;

// Links the file, or else copies it.
absl::Status ShareFile(const TableCache& source, const std::string& name, uint64_t size_bytes,
                       StoredReader read, Directory& directory) {
  const absl::StatusOr<bool> linked = directory.Link(source.directory(), name, name);
  // A read-only database may still have a file open whose name the writer has removed.
  if (linked.value_or(false) || (!linked.ok() && !absl::IsDataLoss(linked.status())))
    return linked.status();

  constexpr uint64_t kPieceBytes = uint64_t{1} << 20;
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Create(name, WriteMode::kBulk));
  std::string piece;
  for (uint64_t offset = 0; offset < size_bytes; offset += piece.size()) {
    piece.resize(std::min(kPieceBytes, size_bytes - offset));
    SIFTDB_RETURN_IF_ERROR(read(offset, piece));
    SIFTDB_RETURN_IF_ERROR(file->Append(piece, {}));
  }
  return file->Sync();
}

absl::Status ShareTable(const TableCache& source, const LiveTable& table, RunId run,
                        DatabaseBuilder& copy) {
  const TableFile& file = table.table().file();
  copy.AddTable(table, run);
  return ShareFile(source, file.path().filename(), file.size_bytes(),
                   std::bind_front(&TableFile::ReadStored, &file), copy.tables().directory());
}

absl::Status ShareValueFile(const TableCache& source, ValueFile& file, DatabaseBuilder& copy) {
  copy.AddValueFile(file);
  return ShareFile(source, file.path().filename(), file.layout().size_bytes,
                   std::bind_front(ReadExactly, std::cref(file.bytes()), file.path()),
                   copy.tables().directory());
}

// A table, its range tombstones, and value files for what its memtables hold or refer to.
uint64_t MostNewFiles(const ReadState& state) {
  uint64_t bytes = 0;
  for (const auto& memtable : state.memtables)
    bytes += memtable->used_bytes() + memtable->referenced_bytes();
  return 3 + bytes / kLeastFullValueFileBytes;
}

absl::Status CopyFamily(const TableCache& source, FamilyId id, const ReadState& state,
                        ReadPoint point, DatabaseBuilder& copy) {
  const Version& version = *state.version;
  point.sequence = std::min(point.sequence, state.LastSequence(state.memtables));
  copy.AddFamily({id, *state.family_name, *state.settings, point.sequence});
  for (const auto& run : version.runs()) {
    for (const LiveTable* table : run->tables())
      SIFTDB_RETURN_IF_ERROR(ShareTable(source, *table, run->id(), copy));
  }

  for (const ValueFileSet::Member& member : version.value_files().members())
    SIFTDB_RETURN_IF_ERROR(ShareValueFile(source, *member.file, copy));

  const auto never = [] { return absl::OkStatus(); };
  SIFTDB_ASSIGN_OR_RETURN(
      FlushOutput flushed,
      RunFlush({id, state, {point}, copy.tables(), TargetSizes(kMinWriteBufferBytes), never},
               state.memtables, FlushCuts::kNone));
  for (const TableRef& table : flushed.tables)
    copy.AddTable(*table, version.NewestRunId(point.sequence));
  for (const auto& file : flushed.value_files) copy.AddValueFile(*file);

  std::vector<RangeTombstone>& tombstones = flushed.range_tombstones;
  std::erase_if(tombstones,
                [&](const RangeTombstone& each) { return each.sequence > point.sequence; });
  if (tombstones.empty()) {
    const TableRef& file = version.range_tombstone_table().file;
    return file != nullptr ? ShareTable(source, *file, {kRangeTombstoneLevel}, copy)
                           : absl::OkStatus();
  }
  std::ranges::copy(version.range_tombstones().List(), std::back_inserter(tombstones));
  SIFTDB_ASSIGN_OR_RETURN(const RangeTombstoneTable all,
                          RangeTombstoneTable::Write(tombstones, id, copy.tables()));
  copy.AddTable(*all.file, {kRangeTombstoneLevel});
  return absl::OkStatus();
}

absl::Status FillCheckpoint(Engine& engine, const std::filesystem::path& path) {
  SIFTDB_RETURN_IF_ERROR(engine.file_system().CreateDirectories(path));
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, engine.file_system().OpenDirectory(path));
  const std::optional<CatalogSnapshot> frozen = engine.catalog().Freeze();
  if (!frozen.has_value()) return ClosedError();
  SIFTDB_RETURN_IF_ERROR(frozen->damage);
  const ReadPoint point{frozen->point.sequence,
                        std::min(frozen->point.time, engine.snapshots()->ExpiryTime())};

  // The source will not use these numbers, so a name means the same file in every checkpoint.
  uint64_t new_files = 1;  // the log
  for (const auto& [id, state] : frozen->states) new_files += MostNewFiles(*state);
  TableCache& source = engine.tables();
  DatabaseBuilder copy(directory, source.database(), source.file_numbers().Reserve(new_files));
  for (const auto& [id, state] : frozen->states)
    SIFTDB_RETURN_IF_ERROR(CopyFamily(source, id, *state, point, copy));
  return copy.Finish({.next_family_id = engine.manifest().next_family_id(),
                      .last_sequence = engine.read_only() ? Sequence{} : point.sequence},
                     engine.expiry_clock().history());
}

// We made the directory, so all that is in it is ours.
absl::Status Discard(FileSystem& file_system, Directory& parent, const std::string& name) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, file_system.OpenDirectory(parent.path() / name));
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> files, directory->List());
  for (const std::string& file : files) directory->Remove(file).IgnoreError();
  return parent.RemoveDirectory(name);
}

}  // namespace

absl::Status WriteCheckpoint(Engine& engine, const std::filesystem::path& path) {
  if (engine.error().in_forked_child()) return engine.error().status();
  if (!engine.families().Find(kDefaultFamily)->exists()) return ClosedError();
  SIFTDB_ASSIGN_OR_RETURN(const OutputPath output, OutputPath::ForNew(engine.file_system(), path));
  const std::string temporary = output.TemporaryName();
  absl::Status outcome = FillCheckpoint(engine, output.parent->path() / temporary);
  if (outcome.ok()) outcome = output.Publish(temporary);
  if (!outcome.ok()) Discard(engine.file_system(), *output.parent, temporary).IgnoreError();
  return outcome;
}

}  // namespace siftdb::internal
