#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/family_scan.h"
#include "tools/kvtool/options.h"
#include "tools/kvtool/range_options.h"
#include "tools/report/listing.h"

namespace siftdb::tools {

absl::Status RunScan(Parser parse, Output& out) {
  DatabaseOperand database;
  RangeOptions range;
  FamilyScan scan;
  bool keys_only = false;
  bool count_only = false;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(parse(
      {"scan",
       "Print keys and their values, in order",
       {database.Describe()},
       "Each line is a key and a value. A pipe gets their exact bytes with a tab between\n"
       "them, so use --hex, --json or dump if they may hold tabs or line ends. A\n"
       "terminal gets \\\\, \\t, \\n, \\r or \\xNN for what is not printable.\n\n"
       "Examples:\n  kvtool scan fruit --prefix a --count\n"
       "  kvtool scan fruit --to pear --reverse --limit 10",
       range.After({ValueOption("--limit", "N", "Stop after so many keys", ParseCount, &scan.limit),
                    Flag("--reverse", "From the last key to the first", &scan.reverse),
                    Flag("--keys-only", "Leave out the values", &keys_only),
                    Flag("--count", "Print only how many keys there are", &count_only),
                    database.FamilyOption(), HexFlag(&spelling), JsonFlag(&spelling)})}));

  SIFTDB_ASSIGN_OR_RETURN(scan.options, range.ForScan(spelling));
  scan.reads_values = !count_only && !keys_only;
  if (count_only || out.is_file()) scan.activity = "scanning";
  SIFTDB_ASSIGN_OR_RETURN(OpenDatabase open, database.OpenReadOnly());
  Listing listing(spelling, out);
  uint64_t count = 0;
  SIFTDB_RETURN_IF_ERROR(ScanFamily(open.family, scan, [&](const Iterator& at) {
    ++count;
    if (count_only) return absl::OkStatus();
    return keys_only ? listing.Add({{"key", at.key()}})
                     : listing.Add({{"key", at.key()}, {"value", at.value()}});
  }));
  if (count_only) out.Print(CountLine(count, spelling));
  return absl::OkStatus();
}

}  // namespace siftdb::tools
