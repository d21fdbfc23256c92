// kvtool backup, restore, and backups list, verify and prune.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "siftdb/db.h"
#include "tools/io/files/stop_signals.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"
#include "tools/report/report.h"

namespace siftdb::tools {
namespace {

Operand BackupsOperand(std::string* directory) {
  return {"DIR", "The directory of backups", directory};
}

Option BackupOption(std::string help, std::optional<BackupId>* id) {
  const auto parse = [](const std::string& text) -> absl::StatusOr<BackupId> {
    SIFTDB_ASSIGN_OR_RETURN(const uint64_t number, ParseCount(text));
    return BackupId{number};
  };
  return ValueOption("--id", "N", std::move(help), parse, id);
}

Report::Row RowOf(const BackupInfo& backup) {
  const auto known = [&](Cell cell) { return backup.damage.ok() ? std::move(cell) : Cell(); };
  const absl::Time time = absl::FromUnixMillis(backup.time.time_since_epoch().count());
  return {{"id", Cell::Ordinal(static_cast<uint64_t>(backup.id))},
          {"time", known(Cell::Text(absl::FormatTime("%FT%TZ", time, absl::UTCTimeZone())))},
          {"sequence", known(Cell::Ordinal(static_cast<uint64_t>(backup.sequence)))},
          {"files", known(Cell::Count(backup.files))},
          {"bytes", known(Cell::Bytes(backup.size_bytes))},
          {"copied_bytes", known(Cell::Bytes(backup.copied_bytes))}};
}

void PrintBackups(const std::vector<BackupInfo>& backups, Spelling spelling, Output& out) {
  std::vector<Report::Row> rows;
  std::ranges::transform(backups, std::back_inserter(rows), RowOf);
  Report report;
  report.AddTable("backups", std::move(rows));
  report.Print(spelling, out);
}

// Keeps the advice for a damaged database off an error about a backup.
absl::Status AboutBackups(const absl::Status& outcome) {
  if (!absl::IsDataLoss(outcome)) return outcome;
  return absl::DataLossError(absl::StrCat(
      outcome.message(), "; kvtool backups verify --id tells whether another backup is whole"));
}

}  // namespace

absl::Status RunBackup(Parser parse, Output& out) {
  DatabaseOperand database;
  std::string directory;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"backup",
             "Add a backup to a directory of backups",
             {database.Describe(), BackupsOperand(&directory)},
             "Works beside a writer. Copies only the files that DIR lacks, and checks them.\n"
             "Creates DIR if need be.\n\n"
             "Example:\n  kvtool backup fruit fruit-backups",
             {JsonFlag(&spelling)}}));
  SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, database.OpenReadOnly());
  // If the writer removes a file first, the next attempt keeps what this one has copied.
  constexpr int kMaxAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    const absl::StatusOr<BackupInfo> made = open.db->Backup(directory, StoppableBar("copying"));
    if (made.ok()) PrintBackups({*made}, spelling, out);
    if (!absl::IsAborted(made.status()) || attempt == kMaxAttempts) return made.status();
    SIFTDB_RETURN_IF_ERROR(open.db->Refresh());
  }
}

absl::Status RunRestore(Parser parse, Output& /*out*/) {
  std::string directory;
  std::string target;
  std::optional<BackupId> id;
  SIFTDB_RETURN_IF_ERROR(
      parse({"restore",
             "Make a new database from a backup",
             {BackupsOperand(&directory), {"DB", "Where it is to be; missing or empty", &target}},
             "The database appears whole or not at all.\n\n"
             "Example:\n  kvtool restore fruit-backups fruit-again",
             {BackupOption("The backup, if not the latest", &id)}}));
  return AboutBackups(Backups(directory).Restore(target, id, StoppableBar("restoring")).status());
}

absl::Status RunBackupsList(Parser parse, Output& out) {
  std::string directory;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(parse({"backups list",
                                "Show the backups in a directory",
                                {BackupsOperand(&directory)},
                                "Example:\n  kvtool backups list fruit-backups",
                                {JsonFlag(&spelling)}}));
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<BackupInfo> backups, Backups(directory).List());
  PrintBackups(backups, spelling, out);
  for (const BackupInfo& backup : backups) SIFTDB_RETURN_IF_ERROR(AboutBackups(backup.damage));
  return absl::OkStatus();
}

absl::Status RunBackupsVerify(Parser parse, Output& /*out*/) {
  std::string directory;
  std::optional<BackupId> id;
  SIFTDB_RETURN_IF_ERROR(
      parse({"backups verify",
             "Check every file of the backups",
             {BackupsOperand(&directory)},
             "Remove a damaged file, and the next backup that needs it copies it again.\n\n"
             "Example:\n  kvtool backups verify fruit-backups",
             {BackupOption("One backup, and not all", &id)}}));
  return AboutBackups(Backups(directory).Verify(id, StoppableBar("checking")));
}

absl::Status RunBackupsPrune(Parser parse, Output& /*out*/) {
  std::string directory;
  uint64_t keep = 0;
  SIFTDB_RETURN_IF_ERROR(
      parse({"backups prune",
             "Remove all but the last backups",
             {BackupsOperand(&directory)},
             "Example:\n  kvtool backups prune fruit-backups --keep 7",
             {Required(ValueOption("--keep", "N", "How many stay", ParseCount, &keep))}}));
  return AboutBackups(Backups(directory).Prune(keep));
}

}  // namespace siftdb::tools
