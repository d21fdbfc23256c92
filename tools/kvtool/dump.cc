#include <optional>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/inspect/damage_report.h"
#include "tools/io/files/recognise.h"
#include "tools/io/records/writer.h"
#include "tools/io/text/escape.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/family_scan.h"
#include "tools/kvtool/options.h"
#include "tools/kvtool/range_options.h"

namespace siftdb::tools {
namespace {

std::vector<std::pair<std::string, Format>> FormatsWithValues() {
  auto choices = FormatChoices();
  std::erase_if(choices, [](const auto& choice) { return choice.second == Format::kLines; });
  return choices;
}

class DumpCommand {
 public:
  absl::Status Run(Parser parse, Output& out) {
    SIFTDB_RETURN_IF_ERROR(parse(
        {"dump",
         "Print a database for load, or a file's entries",
         {source_.Describe("PATH", "A database, a table, a value file or a log")},
         "Of a database it prints the keys and values, and in JSON Lines their deadlines\n"
         "and families, all of which load reads back. Where something would be lost, it\n"
         "stops. Of a table or a log it prints every entry: key, sequence number, kind,\n"
         "value, deadline and, in a log, the family's number.\n\n"
         "Examples:\n  kvtool dump fruit --format csv > fruit.csv\n"
         "  kvtool dump shop --all-families > shop.jsonl\n"
         "  kvtool dump fruit/000002-9f3a61c2.wal --json",
         range_.After(
             {ChoiceOption("--format", "F", "The format, by default jsonl", FormatsWithValues(),
                           &format_),
              source_.FamilyOption(),
              Flag("--all-families", "Every family, in JSON Lines", &all_families_),
              Flag("--drop-deadlines", "Print keys that expire as if they did not",
                   &drop_deadlines_),
              Flag("--for-spreadsheet", "Put ' before what would pass for a formula; not for load",
                   &defuse_formulas_),
              Flag("--exact", "Print what would pass for a formula as it is", &keep_formulas_),
              HexFlag(&spelling_), JsonFlag(&spelling_)})}));

    SIFTDB_RETURN_IF_ERROR(CheckOptions());
    SIFTDB_ASSIGN_OR_RETURN(const auto type, Recognise(source_.path()));
    if (!type) return DumpDatabase(out);
    if (range_.is_given() || source_.names_family() || all_families_ || drop_deadlines_ ||
        !is_json()) {
      return absl::InvalidArgumentError(
          "the entries of a file take only --hex and --json; for more, dump its database");
    }
    spelling_.json |= format_.has_value();
    return PrintEntries(source_.path(), *type, spelling_, out);
  }

 private:
  bool is_json() const { return style().format == Format::kJsonLines; }

  RecordStyle style() const {
    return {format_.value_or(Format::kJsonLines), spelling_.hex,
            defuse_formulas_ ? Formulas::kDefuse
            : keep_formulas_ ? Formulas::kKeep
                             : Formulas::kRefuse};
  }

  absl::Status CheckOptions() const {
    if (spelling_.json && !is_json())
      return absl::InvalidArgumentError("give --json or --format, not both");
    if (defuse_formulas_ && keep_formulas_)
      return absl::InvalidArgumentError("give --for-spreadsheet or --exact, not both");
    if (defuse_formulas_ && format_ != Format::kCsv && format_ != Format::kTsv)
      return absl::InvalidArgumentError(
          "--for-spreadsheet is for csv and tsv; give one as --format");
    if (all_families_ && source_.names_family())
      return absl::InvalidArgumentError("give --family or --all-families, not both");
    if (all_families_ && !is_json())
      return absl::InvalidArgumentError(
          "--all-families is for jsonl; other formats hold one --family");
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Family>> ChooseFamilies(const OpenDatabase& open) const {
    if (source_.names_family()) return std::vector{open.family};
    const std::vector<std::string> names = open.db->ListFamilies();
    if (names.size() > 1 && !all_families_) {
      return absl::InvalidArgumentError(
          absl::StrCat(source_.path(), " has the families ", Excerpts(names),
                       "; give --family NAME for one, or --all-families with JSON Lines"));
    }
    std::vector<Family> families;
    for (const std::string& name : names) {
      SIFTDB_ASSIGN_OR_RETURN(const Family family, open.db->OpenFamily(name));
      families.push_back(family);
    }
    return families;
  }

  absl::Status DumpDatabase(Output& out) const {
    SIFTDB_ASSIGN_OR_RETURN(ReadOptions range, range_.ForScan(spelling_));
    SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, source_.OpenReadOnly());
    SIFTDB_ASSIGN_OR_RETURN(std::vector<Family> families, ChooseFamilies(open));
    // Both passes, and all families, judge expiry by one time.
    const Snapshot moment = open.db->GetSnapshot();
    range.snapshot = &moment;
    // A refusal comes before any output, which the next program in a pipe would act on.
    for (Family& family : families)
      SIFTDB_RETURN_IF_ERROR(
          DumpFamily(family, {.options = range, .activity = "checking"}, nullptr));

    RecordWriter writer(style(), out);
    const FamilyScan scan{.options = range, .activity = out.is_file() ? "dumping" : nullptr};
    absl::Status dumped;
    for (Family& family : families) {
      if (dumped.ok()) dumped = DumpFamily(family, scan, &writer);
    }
    dumped.ok() ? writer.Finish() : writer.Abandon();
    return dumped;
  }

  // Without a `writer`, only checks that it could be.
  absl::Status DumpFamily(Family& family, const FamilyScan& scan, RecordWriter* writer) const {
    SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions options, family.GetFamilyOptions());
    if (writer == nullptr && is_json() && options.merge_operator == nullptr)
      return absl::OkStatus();
    const std::chrono::milliseconds life = drop_deadlines_ ? kForever : options.time_to_live;
    if (writer != nullptr && all_families_)
      SIFTDB_RETURN_IF_ERROR(writer->Declare({family.name(), life}));
    return ScanFamily(family, scan, [&](const Iterator& at) {
      Record record{at.key(), at.value()};
      if (all_families_) record.family = family.name();
      if (!drop_deadlines_) record.deadline = at.deadline();
      // Left unsaid, it would get the family's time to live when it is loaded.
      if (!record.deadline && life != kForever) record.deadline = Deadline::max();
      if (writer != nullptr) return writer->Write(record);
      if (drop_deadlines_ || !at.expires_in_parts()) return CheckRecord(record, style());
      return absl::InvalidArgumentError(absl::StrCat(
          "the value of ", Excerpt(at.key()), " in the family ", Excerpt(family.name()),
          " is merged from parts that expire at different times, which no dump can carry; give "
          "--drop-deadlines, or copy the database with kvtool checkpoint"));
    });
  }

  DatabaseOperand source_;
  std::optional<Format> format_;
  RangeOptions range_;
  bool all_families_ = false;
  bool drop_deadlines_ = false;
  bool defuse_formulas_ = false;
  bool keep_formulas_ = false;
  Spelling spelling_;
};

}  // namespace

absl::Status RunDump(Parser parse, Output& out) { return DumpCommand().Run(parse, out); }

}  // namespace siftdb::tools
