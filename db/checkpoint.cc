#include "db/checkpoint.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "db/compaction/table_work.h"
#include "db/place.h"
#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

absl::Status CopyBytes(const TableFile& source, Directory& directory, const std::string& name) {
  constexpr uint64_t kPieceBytes = uint64_t{1} << 20;
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Create(name, WriteMode::kBulk));
  std::string piece;
  for (uint64_t offset = 0; offset < source.size_bytes(); offset += piece.size()) {
    piece.resize(std::min(kPieceBytes, source.size_bytes() - offset));
    SIFTDB_RETURN_IF_ERROR(source.ReadStored(offset, piece));
    SIFTDB_RETURN_IF_ERROR(file->Append(piece, {}));
  }
  return file->Sync();
}

class CheckpointWriter {
 public:
  CheckpointWriter(const TableStore& source, const std::shared_ptr<Directory>& directory)
      : source_(source),
        store_(std::make_shared<TableStore>(directory, static_cast<DatabaseId>(RandomBits()),
                                            Options{.block_cache_size = 0})),
        manifest_(*directory, {.database = store_->database(), .logs = {}}) {}

  absl::Status Write(const FrozenForest& frozen) {
    std::vector<FamilyState> families;
    for (const std::shared_ptr<Tree>& tree : frozen.trees) {
      SIFTDB_ASSIGN_OR_RETURN(FamilyState family,
                              CopyFamily(*tree, frozen.views.at(tree->id()), frozen.moment));
      families.push_back(std::move(family));
    }
    return CompleteNewDatabase(store_->directory(), manifest_, families);
  }

 private:
  absl::StatusOr<FamilyState> CopyFamily(const Tree& tree, const std::shared_ptr<const View>& view,
                                         Moment moment) {
    const TableSite site{*store_, manifest_};
    FamilyState family{tree.id(), tree.name(), *view->settings,
                       std::min(moment.sequence, view->LastSequence(view->memtables))};
    moment.sequence = family.flushed_sequence;
    const auto list_new = [&](const TableRef& table, uint8_t level) {
      table->SetListed(true);
      family.tables.push_back(table->Listing(level));
    };

    const auto never = [] { return absl::OkStatus(); };
    SIFTDB_ASSIGN_OR_RETURN(
        const std::vector<TableRef> flushed,
        WriteMemtables({tree.id(), view, {moment}, site, never}, view->memtables));
    for (const TableRef& table : flushed) list_new(table, 0);

    for (int level = 0; level < kLevelCount; ++level) {
      for (const TableRef& table : view->version->levels()[level]) {
        ListedTable& listed = family.tables.emplace_back(table->Listing(level));
        SIFTDB_ASSIGN_OR_RETURN(listed.number, Share(*table));
      }
    }

    const RangeDeletions all = view->RangeDeletionsWith(view->memtables);
    std::vector<RangeDeletion> seen = all.List();
    std::erase_if(
        seen, [&](const RangeDeletion& deletion) { return deletion.sequence > moment.sequence; });
    SIFTDB_ASSIGN_OR_RETURN(const RangeDeletionTable ranges,
                            RangeDeletionTable::Write(std::move(seen), tree.id(), site));
    if (ranges.file != nullptr) list_new(ranges.file, kRangeDeletionLevel);
    return family;
  }

  absl::StatusOr<FileNumber> Share(const LiveTable& table) {
    const FileName name = manifest_.NewFileName(FileKind::kTable);
    const absl::StatusOr<bool> linked = store_->directory().Link(
        source_.directory(), source_.NameOf(table.number()), name.ToString());
    // A read-only database may still have a file open whose name the writer has removed.
    if (!linked.ok() && !absl::IsDataLoss(linked.status())) return linked.status();
    if (!linked.value_or(false))
      SIFTDB_RETURN_IF_ERROR(CopyBytes(table.table().file(), store_->directory(), name.ToString()));
    return name.number;
  }

  const TableStore& source_;
  const std::shared_ptr<TableStore> store_;
  Manifest manifest_;
};

absl::Status Fill(Engine& engine, const std::filesystem::path& path) {
  SIFTDB_RETURN_IF_ERROR(engine.file_system().CreateDirectories(path));
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, engine.file_system().OpenDirectory(path));
  const std::optional<FrozenForest> frozen = engine.installer().Freeze();
  if (!frozen.has_value()) return ClosedError();
  return CheckpointWriter(engine.site().store, directory).Write(*frozen);
}

// We made the directory, so all that is in it is ours.
absl::Status Discard(FileSystem& file_system, Directory& parent, const std::string& name) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, file_system.OpenDirectory(parent.path() / name));
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> files, directory->List());
  for (const std::string& file : files) directory->Remove(file).IgnoreError();
  return parent.RemoveDirectory(name);
}

}  // namespace

absl::Status CompleteNewDatabase(Directory& directory, Manifest& manifest,
                                 const std::vector<FamilyState>& families) {
  SIFTDB_RETURN_IF_ERROR(manifest.Update([&](ManifestState& state) {
    state.families = families;
    state.next_family_id = FamilyId{Raw(families.back().id) + 1};
  }));
  LogCounters uncounted;
  LogSet logs(directory, manifest, WriteMode::kPlain, uncounted);
  SIFTDB_RETURN_IF_ERROR(logs.Restart());
  return logs.SealAll();
}

absl::Status WriteCheckpoint(Engine& engine, const std::filesystem::path& path) {
  if (engine.gate().in_forked_child()) return engine.gate().status();
  if (!engine.forest().trees().front()->is_open()) return ClosedError();
  SIFTDB_ASSIGN_OR_RETURN(const Place place, Place::ForNew(engine.file_system(), path));
  const std::string temporary = place.TemporaryName();
  absl::Status outcome = Fill(engine, place.parent->path() / temporary);
  if (outcome.ok()) outcome = place.Publish(temporary);
  if (!outcome.ok()) Discard(engine.file_system(), *place.parent, temporary).IgnoreError();
  return outcome;
}

}  // namespace siftdb::internal
