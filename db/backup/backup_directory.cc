#include "db/backup/backup_directory.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/files/output_path.h"
#include "db/format/file_names.h"
#include "table/blob/value_file_format.h"
#include "table/read/table.h"
#include "table/read/verify.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/fs/paths.h"

namespace siftdb::internal {
namespace {

constexpr char kMarkName[] = "SIFTDB-BACKUPS";  // also the lock
constexpr char kIncomingName[] = "incoming.siftdb-tmp";
constexpr char kScratchName[] = "scratch.siftdb-tmp";

absl::Status NoBackupsError(const std::filesystem::path& path) {
  return absl::FailedPreconditionError("there are no backups in " + path.native());
}

// The copy's own checksums show damage that was in the original, which `path` names.
absl::Status CheckInside(std::unique_ptr<ReadableFile> copy, const std::filesystem::path& path,
                         Interruption interruption) {
  const std::optional<FileName> name = FileName::Parse(path.filename().native());
  if (name.has_value() && name->kind == FileKind::kTable) {
    SIFTDB_ASSIGN_OR_RETURN(const auto table, Table::Open(std::move(copy), path, nullptr));
    return FirstFault(*table, interruption);
  }
  if (!name.has_value() || name->kind != FileKind::kValues) return absl::OkStatus();
  absl::Status checked = ValueFileLayout::Verify(*copy, path).status();
  if (!absl::IsDataLoss(checked)) return checked;
  return absl::DataLossError(absl::StrCat(
      checked.message(),
      " (Compact removes a damaged value that has been replaced, and kvtool repair any damage)"));
}

}  // namespace

absl::StatusOr<BackupDirectory> BackupDirectory::Open(FileSystem& file_system,
                                                      const std::filesystem::path& path,
                                                      Access access) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  if (access == Access::kCreate) SIFTDB_RETURN_IF_ERROR(file_system.CreateDirectories(path));
  absl::StatusOr<std::shared_ptr<Directory>> directory = file_system.OpenDirectory(path);
  if (absl::IsFailedPrecondition(directory.status()))
    return access == Access::kCreate ? NotADirectoryError(path) : NoBackupsError(path);
  SIFTDB_RETURN_IF_ERROR(directory.status());

  BackupDirectory backups(file_system, *std::move(directory));
  // Once so that a refusal leaves no lock file behind, and once more now that nothing can change.
  SIFTDB_RETURN_IF_ERROR(backups.Survey(access));
  if (access == Access::kRead) return backups;
  SIFTDB_ASSIGN_OR_RETURN(backups.lock_, backups.directory_->Lock(kMarkName));
  // The mark must be durable before any other name, and so must what a killed call has left.
  SIFTDB_RETURN_IF_ERROR(backups.directory_->Sync());
  SIFTDB_RETURN_IF_ERROR(backups.Survey(access));
  return backups;
}

absl::Status BackupDirectory::Survey(Access access) {
  SIFTDB_ASSIGN_OR_RETURN(std::vector<std::string> names, directory_->List());
  std::erase(names, "lost+found");
  ids_.clear();
  contents_.clear();
  for (const std::string& name : names) {
    if (const std::optional<BackupId> id = BackupList::ParseName(name)) ids_.insert(*id);
    if (const auto content = ContentName::Parse(name))
      contents_.emplace(content->tail_hash, *content);
  }
  if (!ids_.empty() || std::ranges::count(names, kMarkName) > 0) return absl::OkStatus();
  if (access != Access::kCreate) return NoBackupsError(directory_->path());
  if (names.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(directory_->path().native(),
                                                    " is not a directory of backups: it holds ",
                                                    std::ranges::min(names)));
}

absl::StatusOr<BackupList> BackupDirectory::ReadList(std::optional<BackupId> id) const {
  if (ids_.empty()) return NoBackupsError(directory_->path());
  const BackupId wanted = id.value_or(*ids_.rbegin());
  if (!ids_.contains(wanted)) {
    return absl::FailedPreconditionError(
        absl::StrCat("there is no backup ", Raw(wanted), " in ", directory_->path().native()));
  }
  const std::string name = BackupList::NameOf(wanted);
  const absl::StatusOr<std::string> bytes = ReadWholeFile(*directory_, name);
  if (!bytes.ok()) return UnlessPruned(wanted, bytes.status());
  absl::StatusOr<BackupList> list = BackupList::Decode(*bytes);
  if (list.ok() && list->id == wanted) return list;
  return InFile(
      list.ok() ? absl::DataLossError("this is the list of another backup") : list.status(),
      directory_->path() / name, 0);
}

absl::Status BackupDirectory::UnlessPruned(BackupId id, absl::Status outcome) const {
  if (!absl::IsDataLoss(outcome) ||
      !absl::IsDataLoss(directory_->Open(BackupList::NameOf(id), ReadMode::kCached).status()))
    return outcome;
  return absl::FailedPreconditionError(
      absl::StrCat("backup ", Raw(id), " has been pruned meanwhile"));
}

absl::Status BackupDirectory::ReadFile(const BackedUpFile& file, Directory* destination,
                                       PieceListener listener) const {
  SIFTDB_ASSIGN_OR_RETURN(const FileSource stored,
                          FileSource::Open(*directory_, file.content.ToString()));
  SIFTDB_ASSIGN_OR_RETURN(const ContentHash hash,
                          HashFile(stored, listener, destination, file.name));
  if (hash == file.content.hash && stored.size_bytes == file.size_bytes) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat(stored.path.native(), ", the backup of ", file.name,
                   ", is damaged: remove it, or later backups will share it"));
}

bool BackupDirectory::Has(const ContentName& name, uint64_t size_bytes) const {
  const absl::StatusOr<FileSource> stored = FileSource::Open(*directory_, name.ToString());
  return stored.ok() && stored->size_bytes == size_bytes &&
         TailHashOf(*stored).value_or(TailHash{}) == name.tail_hash;
}

absl::Status BackupDirectory::AddFile(const FileSource& file, BackupList& list,
                                      PieceListener listener) {
  SIFTDB_ASSIGN_OR_RETURN(const TailHash tail_hash, TailHashOf(file));
  BackedUpFile& added =
      list.files.emplace_back(BackedUpFile{file.path.filename(), file.size_bytes, {}});
  const auto known = contents_.find(tail_hash);
  if (known != contents_.end() && Has(known->second, file.size_bytes)) {
    added.content = known->second;
    return listener(file.size_bytes);
  }
  SIFTDB_ASSIGN_OR_RETURN(const ContentHash hash, CopyAndCheck(file, listener));
  added.content = {tail_hash, hash};
  // This also mends a copy that has been cut short.
  SIFTDB_RETURN_IF_ERROR(directory_->Rename(kIncomingName, added.content.ToString()));
  contents_.emplace(tail_hash, added.content);
  list.copied_bytes += file.size_bytes;
  return absl::OkStatus();
}

absl::StatusOr<ContentHash> BackupDirectory::CopyAndCheck(const FileSource& file,
                                                          PieceListener listener) {
  SIFTDB_RETURN_IF_ERROR(directory_->Remove(kIncomingName));
  SIFTDB_ASSIGN_OR_RETURN(const ContentHash hash,
                          HashFile(file, listener, directory_.get(), kIncomingName));
  const auto no_progress = [&](uint64_t /*bytes*/) { return listener(0); };
  SIFTDB_ASSIGN_OR_RETURN(const FileSource copy, FileSource::Open(*directory_, kIncomingName));
  SIFTDB_ASSIGN_OR_RETURN(const ContentHash read_back, HashFile(copy, no_progress));
  if (read_back != hash) {
    return absl::DataLossError(absl::StrCat("the copy of ", file.path.native(), " in ",
                                            directory_->path().native(),
                                            " reads back differently"));
  }
  SIFTDB_ASSIGN_OR_RETURN(auto readable, directory_->Open(kIncomingName, ReadMode::kCached));
  SIFTDB_RETURN_IF_ERROR(
      CheckInside(std::move(readable), file.path, [] { return absl::OkStatus(); }));
  return hash;
}

absl::Status BackupDirectory::AddList(BackupList& list) {
  list.id = BackupId{ids_.empty() ? 1 : Raw(*ids_.rbegin()) + 1};
  SIFTDB_RETURN_IF_ERROR(directory_->Remove(kIncomingName));
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_->Create(kIncomingName, WriteMode::kPlain));
  SIFTDB_RETURN_IF_ERROR(file->Append(list.Encode(), {}));
  SIFTDB_RETURN_IF_ERROR(file->Sync());
  SIFTDB_RETURN_IF_ERROR(directory_->SyncShared());  // the list must not overtake its files
  SIFTDB_RETURN_IF_ERROR(directory_->RenameToNew(kIncomingName, BackupList::NameOf(list.id)));
  ids_.insert(list.id);
  return directory_->Sync();
}

absl::Status BackupDirectory::CheckFilesFrom(BackupId first) const {
  std::set<std::string> found;
  for (auto id = ids_.find(first); id != ids_.end(); ++id) {
    SIFTDB_ASSIGN_OR_RETURN(const BackupList list, ReadList(*id));
    for (const BackedUpFile& file : list.files) {
      const std::string name = file.content.ToString();
      if (found.insert(name).second && !Has(file.content, file.size_bytes)) {
        return absl::DataLossError(
            absl::StrCat((directory_->path() / name).native(), " of backup ", Raw(*id),
                         " is missing or damaged, so the older backups stay"));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status BackupDirectory::CheckLatestAgainstOlder(BackupId first_kept) const {
  SIFTDB_ASSIGN_OR_RETURN(const BackupList latest, ReadList(std::nullopt));
  std::vector<BackedUpFile> unread = latest.files;
  for (auto id = ids_.begin(); *id != first_kept; ++id) {
    const absl::StatusOr<BackupList> older = ReadList(*id);
    if (absl::IsDataLoss(older.status())) continue;
    SIFTDB_RETURN_IF_ERROR(older.status());
    std::set<std::string> its_files;
    for (const BackedUpFile& file : older->files) its_files.insert(file.content.ToString());
    for (BackedUpFile& file : std::exchange(unread, {})) {
      if (its_files.contains(file.content.ToString())) {
        unread.push_back(std::move(file));
        continue;
      }
      SIFTDB_RETURN_IF_ERROR(ReadFile(file, nullptr, [](uint64_t) { return absl::OkStatus(); }));
    }
  }
  return absl::OkStatus();
}

absl::Status BackupDirectory::RemoveAllButLast(size_t count) {
  const auto first_kept =
      std::prev(ids_.end(), static_cast<ptrdiff_t>(std::min(count, ids_.size())));
  // Those that go may be the last that can be restored.
  if (first_kept != ids_.begin()) {
    SIFTDB_RETURN_IF_ERROR(CheckFilesFrom(*first_kept));
    SIFTDB_RETURN_IF_ERROR(CheckLatestAgainstOlder(*first_kept));
  }
  for (auto id = ids_.begin(); id != first_kept; id = ids_.erase(id))
    SIFTDB_RETURN_IF_ERROR(directory_->Remove(BackupList::NameOf(*id)));
  SIFTDB_RETURN_IF_ERROR(directory_->Sync());
  return RemoveUnusedFiles();
}

absl::Status BackupDirectory::RemoveUnusedFiles() {
  SIFTDB_RETURN_IF_ERROR(RemoveScratch());
  std::set<std::string> unused;
  for (const auto& [tail_hash, name] : contents_) unused.insert(name.ToString());
  for (const BackupId id : ids_) {
    SIFTDB_ASSIGN_OR_RETURN(const BackupList list, ReadList(id));
    for (const BackedUpFile& file : list.files) unused.erase(file.content.ToString());
  }
  for (const std::string& name : unused) SIFTDB_RETURN_IF_ERROR(directory_->Remove(name));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Directory>> BackupDirectory::NewScratch() {
  SIFTDB_RETURN_IF_ERROR(RemoveScratch());
  SIFTDB_RETURN_IF_ERROR(file_system_->CreateDirectories(directory_->path() / kScratchName));
  return file_system_->OpenDirectory(directory_->path() / kScratchName);
}

absl::Status BackupDirectory::RemoveScratch() {
  SIFTDB_RETURN_IF_ERROR(directory_->Remove(kIncomingName));
  return DiscardDirectory(*file_system_, *directory_, kScratchName);
}

}  // namespace siftdb::internal
