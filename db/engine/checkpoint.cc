#include "db/engine/checkpoint.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/catalog/catalog.h"
#include "db/compaction/flush_job.h"
#include "db/compaction/plan.h"
#include "db/engine/families.h"
#include "db/files/disk_reserve.h"
#include "db/files/file_numbers.h"
#include "db/files/live_table.h"
#include "db/files/output_path.h"
#include "db/files/table_cache.h"
#include "db/files/value_file.h"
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
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {
namespace {

absl::Status LinkOrCopy(Directory& source, const FileSource& file, Directory& directory) {
  const std::string name = file.path.filename();
  const absl::StatusOr<bool> linked = directory.Link(source, name, name);
  // A read-only database may still have a file open whose name the writer has removed.
  if (linked.value_or(false) || (!linked.ok() && !absl::IsDataLoss(linked.status())))
    return linked.status();
  return CopyFile(file, directory, name, [](std::string_view) { return absl::OkStatus(); });
}

absl::Status ShareTable(ShareFile share, const LiveTable& table, RunId run, DatabaseBuilder& copy) {
  copy.AddTable(table, run);
  return share({table.table().file().path(), table.file_bytes(),
                [handle = table.handle()](uint64_t offset, std::span<char> buffer) {
                  return handle->table().file().ReadStored(offset, buffer);
                }});
}

absl::Status ShareValueFile(ShareFile share, const std::shared_ptr<ValueFile>& file,
                            DatabaseBuilder& copy) {
  copy.AddValueFile(*file);
  return share(
      {file->path(), file->layout().size_bytes, [file](uint64_t offset, std::span<char> buffer) {
         return ReadExactly(file->bytes(), file->path(), offset, buffer);
       }});
}

// A name must mean the same file in every checkpoint. A read-only source cannot keep numbers from
// the writer or from another reader, so a checkpoint's own files start far ahead, by chance.
FileNumber FirstOwnNumber(const FileNumbers& source) {
  constexpr uint64_t kFar = uint64_t{1} << 31;
  return FileNumber{Raw(source.next()) + kFar + RandomBits() % kFar};
}

// Otherwise every checkpoint would write the same keys into a table of its own. A source that
// cannot be written is all the more in need of a copy, so this may fail.
void FlushLargeMemtables(Engine& engine) {
  constexpr uint64_t kBytesWorthSharing = uint64_t{1} << 20;
  ColumnFamilies families = engine.families().all();
  std::erase_if(families, [&](const std::shared_ptr<ColumnFamily>& family) {
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) return true;
    uint64_t bytes = 0;
    for (const auto& memtable : state->memtables)
      bytes += memtable->used_bytes() + memtable->referenced_bytes();
    return bytes < std::min<uint64_t>(kBytesWorthSharing, family->write_buffer_bytes() / 4);
  });
  if (!families.empty() && engine.tables().directory().FreeBytes() >= kNearlyFullDiskBytes)
    Flush(engine, families, MemtableSwitch::When::kIfThereIsRoom).IgnoreError();
}

absl::Status CopyFamily(ShareFile share, FamilyId id, const ReadState& state, ReadPoint point,
                        DatabaseBuilder& copy) {
  const Version& version = *state.version;
  point.sequence = std::min(point.sequence, state.LastSequence(state.memtables));
  copy.AddFamily({id, *state.family_name, *state.settings, point.sequence});
  for (const auto& run : version.runs()) {
    for (const LiveTable* table : run->tables())
      SIFTDB_RETURN_IF_ERROR(ShareTable(share, *table, run->id(), copy));
  }

  for (const ValueFileSet::Member& member : version.value_files().members())
    SIFTDB_RETURN_IF_ERROR(ShareValueFile(share, member.file, copy));

  const auto never = [] { return absl::OkStatus(); };
  SIFTDB_ASSIGN_OR_RETURN(
      FlushOutput flushed,
      RunFlush({id, state, {point}, copy.tables(), TargetSizes(kMinWriteBufferBytes), never},
               state.memtables, FlushCuts::kNone));
  for (const TableRef& table : flushed.tables)
    copy.AddTable(*table, version.NewestRunId(point.sequence));
  for (const auto& file : flushed.value_files) copy.AddValueFile(*file);

  const RangeTombstoneTables& stored = version.tombstone_tables();
  for (const RangeTombstoneTable& table : stored.tables())
    SIFTDB_RETURN_IF_ERROR(ShareTable(share, *table.file, {kRangeTombstoneLevel}, copy));
  // On a full disk, some of a memtable's are stored ahead of it.
  std::erase_if(flushed.range_tombstones, [&](const RangeTombstone& each) {
    return each.sequence <= stored.newest() || each.sequence > point.sequence;
  });
  if (flushed.range_tombstones.empty()) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(
      const RangeTombstoneTable added,
      RangeTombstoneTable::Write(std::move(flushed.range_tombstones), id, copy.tables()));
  copy.AddTable(*added.file, {kRangeTombstoneLevel});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Sequence> FillCheckpoint(Engine& engine, const std::shared_ptr<Directory>& directory,
                                        ShareFile share) {
  FlushLargeMemtables(engine);
  const std::optional<CatalogSnapshot> frozen = engine.catalog().Freeze();
  if (!frozen.has_value()) return ClosedError();
  SIFTDB_RETURN_IF_ERROR(frozen->damage);
  const ReadPoint point{frozen->point.sequence,
                        std::min(frozen->point.time, engine.snapshots()->ExpiryTime())};

  TableCache& source = engine.tables();
  DatabaseBuilder copy(directory, source.database(), FirstOwnNumber(source.file_numbers()));
  for (const auto& [id, state] : frozen->states)
    SIFTDB_RETURN_IF_ERROR(CopyFamily(share, id, *state, point, copy));
  SIFTDB_RETURN_IF_ERROR(copy.Finish(
      {.next_family_id = engine.manifest().next_family_id(), .last_sequence = point.sequence},
      engine.expiry_clock().history(), engine.manifest().history_limits()));
  // A feed goes on from here, and could not tell if a crash had taken these from the source alone.
  if (engine.manifest().history_limits().keeps_logs()) {
    if (engine.HasUnloggedWrites()) Flush(engine, engine.families().all()).IgnoreError();
    engine.pipeline().Apply({.wal_use = WalUse::kSync}).IgnoreError();
  }
  return point.sequence;
}

absl::StatusOr<Sequence> WriteCheckpoint(Engine& engine, const std::filesystem::path& path,
                                         bool must_be_complete) {
  // Before and after, as another thread may refresh the database meanwhile.
  const auto check = [&] { return must_be_complete ? engine.CheckComplete() : absl::OkStatus(); };
  SIFTDB_RETURN_IF_ERROR(engine.CheckOpen());
  SIFTDB_RETURN_IF_ERROR(check());
  absl::StatusOr<Sequence> last;
  const auto fill = [&](const std::shared_ptr<Directory>& directory) {
    last = FillCheckpoint(engine, directory, [&](const FileSource& file) {
      return LinkOrCopy(engine.tables().directory(), file, *directory);
    });
    return last.ok() ? check() : last.status();
  };
  SIFTDB_RETURN_IF_ERROR(MakeWholeDirectory(engine.file_system(), path, IfEmpty::kRefuse, fill));
  return last;
}

}  // namespace siftdb::internal
