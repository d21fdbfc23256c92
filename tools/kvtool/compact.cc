#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/report/progress.h"
#include "util/base/status.h"

namespace siftdb::tools {

absl::Status RunCompact(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  SIFTDB_RETURN_IF_ERROR(
      parse({"compact",
             "Merge everything into one sorted run of tables",
             {database.Describe()},
             "Gives back the space of deleted and overwritten values, in every family unless\n"
             "one is named.\n\n"
             "Example:\n  kvtool compact fruit",
             {database.FamilyOption()}}));

  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& db, Family& family) {
    const bool is_whole = !database.names_family();
    const Progress progress = Progress::OfReading(
        "compacting", (is_whole ? db.GetStats() : family.GetStats()).table_bytes);
    return is_whole ? db.Compact() : family.Compact();
  });
}

}  // namespace siftdb::tools
