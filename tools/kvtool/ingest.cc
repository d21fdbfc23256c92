#include <filesystem>
#include <vector>

#include "db/api/admin.h"
#include "tools/io/files/recognise.h"
#include "tools/io/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"

namespace siftdb::tools {

absl::Status RunIngest(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::vector<std::string> tables;
  IngestOptions options;
  SIFTDB_RETURN_IF_ERROR(parse(
      {"ingest",
       "Add tables that TableWriter made",
       {database.Describe(), {"TABLE", "Where they share a key, the last one wins", &tables}},
       "Adds all of them or none, and leaves the files as they are.\n\n"
       "Example:\n  kvtool ingest fruit harvest.sst",
       {Flag("--link", "Hard-link the files, which must then never be written to", &options.link),
        database.FamilyOption()}}));

  uint64_t bytes = 0;
  for (const std::string& table : tables) {
    bytes += BytesAt(table);
    SIFTDB_ASSIGN_OR_RETURN(const auto type, Recognise(table));
    if (type != admin::FileType::kTable)
      return absl::InvalidArgumentError(table + " is not a table");
  }
  const std::vector<std::filesystem::path> paths(tables.begin(), tables.end());
  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& /*db*/, Family& family) {
    // They are read once to be checked, and once to be copied.
    const Progress progress = Progress::OfReading("ingesting", (options.link ? 1 : 2) * bytes);
    return family.Ingest(paths, options);
  });
}

}  // namespace siftdb::tools
