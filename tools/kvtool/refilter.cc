#include <optional>

#include "db/api/admin.h"
#include "tools/inspect/database_report.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"

namespace siftdb::tools {

absl::Status RunRefilter(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::optional<double> bits_per_key;
  std::optional<double> rate;
  std::optional<FilterKind> kind;
  SIFTDB_RETURN_IF_ERROR(
      parse({"refilter",
             "Give the tables new filters, leaving their data as it is",
             {database.Describe()},
             "Settings that are not named stay as they are stored, and later tables use the\n"
             "new ones too. If it is interrupted, run it again.\n\n"
             "Example:\n  kvtool refilter fruit --bits 7 --kind ribbon",
             {ValueOption("--bits", "N", "Bits a key, on average; 0 for no filters", ParseNumber,
                          &bits_per_key),
              RateOption(&rate), ChoiceOption("--kind", "K", "The kind", FilterKindNames(), &kind),
              database.FamilyOption()}}));

  if (bits_per_key && rate) return absl::InvalidArgumentError("give --fpr or --bits, not both");
  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& /*db*/, Family& family) {
    const Progress progress = Progress::OfReading("refiltering", family.GetStats().table_bytes);
    FilterOptions filter;
    if (rate) filter.false_positive_rate = rate;
    if (bits_per_key) filter.bits_per_key = *bits_per_key;
    if (kind) filter.kind = *kind;
    return family.RebuildFilters(filter);
  });
}

}  // namespace siftdb::tools
