#include <optional>

#include "absl/strings/str_cat.h"
#include "tools/files/recognise.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/entry_listing.h"
#include "tools/kvtool/family_scan.h"
#include "tools/kvtool/options.h"
#include "tools/kvtool/range_options.h"
#include "tools/records/writer.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

std::vector<std::pair<std::string, Format>> FormatsWithValues() {
  auto choices = FormatChoices();
  std::erase_if(choices, [](const auto& choice) { return choice.second == Format::kLines; });
  return choices;
}

class DumpCommand final : public Command {
 public:
  Usage Describe() override {
    return {"dump",
            "Print a database for load, or a file's entries",
            {source_.Describe("PATH", "A database, a table or a log")},
            "Of a database it prints the keys and values, which load reads back to the same\n"
            "bytes. Of a table or a log it prints every entry: key, sequence number, kind,\n"
            "value, deadline and, in a log, the family's number.\n\n"
            "Examples:\n  kvtool dump fruit --format csv > fruit.csv\n"
            "  kvtool dump fruit/*.wal --json",
            range_.After({ChoiceOption("--format", "F", "The format, by default jsonl",
                                       FormatsWithValues(), &format_),
                          Flag("--for-spreadsheet",
                               "Put ' before what would pass for a formula; not for load",
                               &defuse_formulas_),
                          source_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)})};
  }

  absl::Status Run(Output& out) override {
    if (spelling_.json && format_.value_or(Format::kJsonLines) != Format::kJsonLines)
      return absl::InvalidArgumentError("give --json or --format, not both");
    if (defuse_formulas_ && format_ != Format::kCsv && format_ != Format::kTsv)
      return absl::InvalidArgumentError(
          "--for-spreadsheet is for csv and tsv; give one as --format");
    SIFTDB_ASSIGN_OR_RETURN(const PathKind kind, Recognise(source_.path()));
    if (kind == PathKind::kDirectory) return DumpDatabase(out);
    if (range_.is_given() || source_.names_family() ||
        format_.value_or(Format::kJsonLines) != Format::kJsonLines) {
      return absl::InvalidArgumentError(
          "the entries of a file take only --hex and --json; for more, dump its database");
    }
    spelling_.json |= format_.has_value();
    const auto list = kind == PathKind::kTable ? ListTableEntries : ListLogEntries;
    return list(source_.path(), spelling_, out);
  }

 private:
  absl::Status DumpDatabase(Output& out) const {
    FamilyScan scan{.options = {}, .activity = out.is_file() ? "dumping" : nullptr};
    SIFTDB_ASSIGN_OR_RETURN(scan.options, range_.ForScan(spelling_));
    SIFTDB_ASSIGN_OR_RETURN(OpenDatabase open, source_.OpenReadOnly());
    RecordWriter writer({format_.value_or(Format::kJsonLines), spelling_.hex, defuse_formulas_},
                        out);
    SIFTDB_RETURN_IF_ERROR(ScanFamily(
        open.family, scan,
        [&](std::string_view key, std::string_view value) { return writer.Write(key, value); }));
    writer.Finish();
    if (const size_t count = open.db->ListFamilies().size(); count > 1 && !source_.names_family()) {
      out.Complain(absl::StrCat("warning: that is the default family of ", count,
                                "; inspect lists them, and --family dumps another"));
    }
    return absl::OkStatus();
  }

  DatabaseOperand source_;
  std::optional<Format> format_;
  RangeOptions range_;
  bool defuse_formulas_ = false;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewDumpCommand() { return std::make_unique<DumpCommand>(); }

}  // namespace siftdb::tools
