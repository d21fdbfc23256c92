#include "tools/salvage/repair.h"
#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class RepairCommand final : public Command {
 public:
  Usage Describe() override {
    return {"repair",
            "Save all that is readable into a new database",
            {database_.Describe()},
            "Never touches the original, and works without its manifest. Lists the key ranges\n"
            "and log records that are lost, and exits with 1 if there are any; the new\n"
            "database is sound either way.\n\n"
            "Example:\n  kvtool repair fruit --out fruit-saved",
            {Required(ValueOption("-o,--out", "DIR", "The new database; must not exist", ParseName,
                                  &target_)),
             HexFlag(&spelling_), JsonFlag(&spelling_)}};
  }

  absl::Status Run(Output& out) override {
    absl::Status found = database_.StoredOptions(DatabaseOperand::IfMissing::kFail).status();
    if (!found.ok() && !IsDamage(found)) return found;
    SIFTDB_ASSIGN_OR_RETURN(const Repaired repaired, Repair(database_.path(), target_));

    std::vector<std::vector<Report::Field>> saved;
    std::vector<std::vector<Report::Field>> lost;
    std::vector<std::vector<Report::Field>> warnings;
    for (const Repaired::SavedFamily& family : repaired.families)
      saved.push_back({{"family", Cell::Text(family.name)}, {"keys", Cell::Count(family.keys)}});
    for (const Repaired::Loss& loss : repaired.losses) {
      std::vector<Report::Field>& row = lost.emplace_back(loss.damage.Describe(spelling_));
      row.insert(row.end() - 1,
                 {"older_values_may_return", Cell::YesOrNo(loss.older_values_may_return)});
    }
    for (const std::string& warning : repaired.warnings)
      warnings.push_back({{"warning", Cell::Text(warning, Tint::kWarning)}});
    Report report;
    report.AddTable("saved", std::move(saved));
    report.AddTable("lost", std::move(lost));
    report.AddTable("warnings", std::move(warnings));
    report.Print(spelling_, out);
    if (repaired.losses.empty()) return absl::OkStatus();
    return absl::DataLossError(absl::StrCat("some of ", database_.path(),
                                            " is lost; the rest is in ", target_,
                                            ", and kvtool verify will find that sound"));
  }

 private:
  DatabaseOperand database_;
  std::string target_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewRepairCommand() { return std::make_unique<RepairCommand>(); }

}  // namespace siftdb::tools
