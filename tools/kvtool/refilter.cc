#include <optional>

#include "tools/inspect/database_report.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class RefilterCommand final : public Command {
 public:
  Usage Describe() override {
    return {"refilter",
            "Give the tables new filters, leaving their data as it is",
            {database_.Describe()},
            "Settings that are not named stay as they are stored, and later tables use the\n"
            "new ones too. If it is interrupted, run it again.\n\n"
            "Example:\n  kvtool refilter fruit --bits 7 --kind ribbon",
            {ValueOption("--bits", "N", "Bits a key, on average; 0 for no filters", ParseNumber,
                         &bits_per_key_),
             RateOption(&rate_), ChoiceOption("--kind", "K", "The kind", FilterKindNames(), &kind_),
             database_.FamilyOption()}};
  }

  absl::Status Run(Output& /*out*/) override {
    if (bits_per_key_ && rate_) return absl::InvalidArgumentError("give --fpr or --bits, not both");
    return database_.Change(
        DatabaseOperand::IfMissing::kFail, [&](DB& /*db*/, Family& family) -> absl::Status {
          const Progress progress =
              Progress::OfReading("refiltering", family.GetStats().table_bytes);
          SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions stored, family.GetFamilyOptions());
          return family.RebuildFilters(Changed(stored.filter));
        });
  }

 private:
  FilterOptions Changed(FilterOptions filter) const {
    // A stored rate would overrule new bits.
    if (bits_per_key_ || rate_) filter.false_positive_rate = rate_;
    filter.bits_per_key = bits_per_key_.value_or(filter.bits_per_key);
    filter.kind = kind_.value_or(filter.kind);
    return filter;
  }

  DatabaseOperand database_;
  std::optional<double> bits_per_key_;
  std::optional<double> rate_;
  std::optional<FilterKind> kind_;
};

}  // namespace

std::unique_ptr<Command> NewRefilterCommand() { return std::make_unique<RefilterCommand>(); }

}  // namespace siftdb::tools
