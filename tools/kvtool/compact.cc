#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/report/progress.h"

namespace siftdb::tools {

absl::Status RunCompact(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  SIFTDB_RETURN_IF_ERROR(
      parse({"compact",
             "Merge everything into one sorted run of tables",
             {database.Describe()},
             "Gives back the space of deleted and overwritten values, in every family unless\n"
             "one is named. Ctrl-C stops it, and keeps what is done.\n\n"
             "Example:\n  kvtool compact fruit",
             {database.FamilyOption()}}));

  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& db, Family& family) {
    const ProgressListener listener = StoppableBar("compacting");
    const absl::Status done =
        database.names_family() ? family.Compact({}, {}, listener) : db.Compact(listener);
    return absl::IsCancelled(done) ? absl::CancelledError("interrupted; what is done is kept")
                                   : done;
  });
}

}  // namespace siftdb::tools
