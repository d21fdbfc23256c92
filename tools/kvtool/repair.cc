#include "tools/salvage/repair.h"
#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"
#include "util/base/status.h"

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
             "and log records that are lost, and exits with 1 if there are any; the new\n"
             "database is sound either way.\n\n"
             "Example:\n  kvtool repair fruit --out fruit-saved",
             {Required(ValueOption("-o,--out", "DIR", "The new database; must not exist", ParseName,
                                   &target)),
              HexFlag(&spelling), JsonFlag(&spelling)}}));

  absl::Status found = database.StoredOptions(DatabaseOperand::IfMissing::kFail).status();
  if (!found.ok() && !IsDamage(found)) return found;
  SIFTDB_ASSIGN_OR_RETURN(const Repaired repaired, Repair(database.path(), target));

  std::vector<std::vector<Report::Field>> saved;
  std::vector<std::vector<Report::Field>> lost;
  std::vector<std::vector<Report::Field>> warnings;
  for (const Repaired::SavedFamily& family : repaired.families)
    saved.push_back({{"family", Cell::Text(family.name)}, {"keys", Cell::Count(family.keys)}});
  for (const Repaired::Loss& loss : repaired.losses) {
    std::vector<Report::Field>& row = lost.emplace_back(loss.damage.Describe(spelling));
    row.insert(row.end() - 1,
               {"older_values_may_return", Cell::YesOrNo(loss.older_values_may_return)});
  }
  for (const std::string& warning : repaired.warnings)
    warnings.push_back({{"warning", Cell::Text(warning, Tint::kWarning)}});
  Report report;
  report.AddTable("saved", std::move(saved));
  report.AddTable("lost", std::move(lost));
  report.AddTable("warnings", std::move(warnings));
  report.Print(spelling, out);
  if (repaired.losses.empty()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("some of ", database.path(), " is lost; the rest is in ",
                                          target, ", and kvtool verify will find that sound"));
}

}  // namespace siftdb::tools
