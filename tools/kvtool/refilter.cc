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
  FilterOptions filter;
  std::optional<double> rate;
  SIFTDB_RETURN_IF_ERROR(parse(
      {"refilter",
       "Give the tables new filters, leaving their data as it is",
       {database.Describe()},
       "Settings that are not named stay as they are stored, and later tables use the\n"
       "new ones too. If it is interrupted, run it again.\n\n"
       "Example:\n  kvtool refilter fruit --bits 7 --kind ribbon",
       {ValueOption("--bits", "N", "Bits a key, on average; 0 for no filters", ParseNumber,
                    &filter.bits_per_key),
        RateOption(&rate), ChoiceOption("--kind", "K", "The kind", FilterKindNames(), &filter.kind),
        database.FamilyOption()}}));

  if (filter.bits_per_key.given() && rate)
    return absl::InvalidArgumentError("give --fpr or --bits, not both");
  if (rate) filter.false_positive_rate = rate;
  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& /*db*/, Family& family) {
    const Progress progress = Progress::OfReading("refiltering", family.GetStats().table_bytes);
    return family.RebuildFilters(filter);
  });
}

}  // namespace siftdb::tools
