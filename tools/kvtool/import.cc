#include "db/api/admin.h"
#include "tools/import/copy.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"

namespace siftdb::tools {

absl::Status RunImport(Parser parse, Output& out) {
  std::string source;
  std::string target;
  std::optional<std::string> library;
  bool is_checkpoint = false;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"import",
             "Copy a LevelDB or RocksDB database into a new one",
             {{"SOURCE", "Its directory, which is never changed", &source},
              {"DB", "The new database; must not exist", &target}},
             "Brings every column family, and the writes still in the log, through the shared\n"
             "library of the source's own engine. Damage, a running writer, a custom\n"
             "comparator or merge operator, DBWithTTL, wide columns and user timestamps are\n"
             "errors, and leave no database.\n\n"
             "Example:\n  kvtool import rocks fruit",
             {ValueOption("--library", "FILE", "The engine's library, if not the system's",
                          ParseName, &library),
              Flag("--checkpoint", "It is a checkpoint, so its wal_dir has nothing for it",
                   &is_checkpoint),
              JsonFlag(&spelling)}}));
  SIFTDB_ASSIGN_OR_RETURN(const Source examined, Source::Examine(source, is_checkpoint));
  SIFTDB_RETURN_IF_ERROR(Import(examined, target, library));
  SIFTDB_ASSIGN_OR_RETURN(const auto database, admin::DescribeDatabase(target));
  Report report;
  report.AddTable("imported", database.families, [](const auto& family) -> Report::Row {
    return {{"family", Cell::Text(family.name)}, {"keys", Cell::Count(family.totals.keys)}};
  });
  report.Print(spelling, out);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
