#include "db/api/admin.h"
#include "tools/inspect/damage_report.h"
#include "tools/io/files/stop_signals.h"
#include "tools/io/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"
#include "tools/report/report.h"

namespace siftdb::tools {

absl::Status RunRepair(Parser parse, Output& out) {
  DatabaseOperand database;
  std::string target;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"repair",
             "Save all that is readable into a new database",
             {database.Describe()},
             "Never touches the original, and works without its manifest. Lists the key ranges\n"
             "and log records that are lost, and exits with 1 if there are any or the manifest\n"
             "is; the new database is sound either way.\n\n"
             "Example:\n  kvtool repair fruit --out fruit-saved",
             {Required(ValueOption("-o,--out", "DIR", "The new database; must not exist", ParseName,
                                   &target)),
              HexFlag(&spelling), JsonFlag(&spelling)}}));

  absl::Status found = database.StoredOptions(DatabaseOperand::IfMissing::kFail).status();
  if (!found.ok() && !admin::IsDamage(found)) return found;
  if (IsWithin(target, database.path())) {
    return absl::InvalidArgumentError(absl::StrCat("a repair never touches ", database.path(),
                                                   "; give --out a new path outside it"));
  }
  const auto repair = [&] {
    const Progress progress = Progress::OfReading("repairing", BytesAt(database.path()));
    StopSignals::Defer();
    return admin::Repair(database.path(), target, StopSignals::Check);
  };
  SIFTDB_ASSIGN_OR_RETURN(const admin::Repaired repaired, repair());

  Report report;
  report.AddTable("saved", repaired.families, [](const auto& family) -> Report::Row {
    return {{"family", Cell::Text(family.name)}, {"keys", Cell::Count(family.keys)}};
  });
  report.AddTable("lost", repaired.losses, [&](const auto& loss) {
    Report::Row row = DescribeDamage(loss.damage, spelling);
    row.emplace(row.end() - 1, "older_values_may_return",
                Cell::YesOrNo(loss.older_values_may_return));
    return row;
  });
  report.AddTable("warnings", repaired.warnings, [](const std::string& warning) -> Report::Row {
    return {{"warning", Cell::Text(warning, Tint::kWarning)}};
  });
  report.Print(spelling, out);
  if (repaired.losses.empty()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("some of ", database.path(), " is lost; the rest is in ",
                                          target, ", and kvtool verify will find that sound"));
}

}  // namespace siftdb::tools
