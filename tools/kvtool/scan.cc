#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/family_scan.h"
#include "tools/kvtool/options.h"
#include "tools/kvtool/range_options.h"
#include "tools/report/listing.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class ScanCommand final : public Command {
 public:
  Usage Describe() override {
    return {"scan",
            "Print keys and their values, in order",
            {database_.Describe()},
            "Each line is a key and a value. A pipe gets their exact bytes with a tab between\n"
            "them, so use --hex, --json or dump if they may hold tabs or line ends. A\n"
            "terminal gets \\\\, \\t, \\n, \\r or \\xNN for what is not printable.\n\n"
            "Examples:\n  kvtool scan fruit --prefix a --count\n"
            "  kvtool scan fruit --to pear --reverse --limit 10",
            range_.After(
                {ValueOption("--limit", "N", "Stop after so many keys", ParseCount, &scan_.limit),
                 Flag("--reverse", "From the last key to the first", &scan_.reverse),
                 Flag("--keys-only", "Leave out the values", &keys_only_),
                 Flag("--count", "Print only how many keys there are", &count_only_),
                 database_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)})};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(scan_.options, range_.ForScan(spelling_));
    if (count_only_ || out.is_file()) scan_.activity = "scanning";
    SIFTDB_ASSIGN_OR_RETURN(OpenDatabase open, database_.OpenReadOnly());
    Listing listing(spelling_, out);
    uint64_t count = 0;
    SIFTDB_RETURN_IF_ERROR(ScanFamily(open.family, scan_, [&](const Iterator& at) {
      ++count;
      if (count_only_) return absl::OkStatus();
      return keys_only_ ? listing.Add({{"key", at.key()}})
                        : listing.Add({{"key", at.key()}, {"value", at.value()}});
    }));
    if (count_only_) out.Print(CountLine(count, spelling_));
    return absl::OkStatus();
  }

 private:
  DatabaseOperand database_;
  RangeOptions range_;
  FamilyScan scan_;
  bool keys_only_ = false;
  bool count_only_ = false;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewScanCommand() { return std::make_unique<ScanCommand>(); }

}  // namespace siftdb::tools
