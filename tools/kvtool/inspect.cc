#include <algorithm>
#include <optional>

#include "db/api/admin.h"
#include "tools/inspect/database_report.h"
#include "tools/inspect/table_report.h"
#include "tools/inspect/tree_picture.h"
#include "tools/io/files/recognise.h"
#include "tools/io/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"

namespace siftdb::tools {
namespace {

class InspectCommand {
 public:
  absl::Status Run(Parser parse, Output& out) {
    SIFTDB_RETURN_IF_ERROR(
        parse({"inspect",
               "Show what a database or a table is made of",
               {source_.Describe("PATH", "A database or a table")},
               "Of a database: its settings, levels, tables, memory, the reads that a miss\n"
               "wastes, the compaction that it owes, and whether that holds writers back. Of a\n"
               "table: its layout, keys and filter. A rate is the share of absent keys that a\n"
               "filter lets through.\n\n"
               "Examples:\n  kvtool inspect fruit --svg fruit.svg\n"
               "  kvtool inspect fruit/000007-5e1f09c2.sst --measure",
               {Flag("--blocks", "List a table's data blocks", &questions_.list_blocks),
                Flag("--measure", "Try absent keys on a table's filter", &questions_.measure),
                ValueOption("--svg", "FILE", "Draw the tree of each family, or of the one named",
                            ParseName, &picture_path_),
                source_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)}}));

    SIFTDB_ASSIGN_OR_RETURN(const auto type, Recognise(source_.path()));
    if (type.has_value() && type != admin::FileType::kTable) {
      return absl::InvalidArgumentError(absl::StrCat(
          source_.path(), " is a ", type == admin::FileType::kLog ? "log" : "value file",
          "; kvtool dump shows what it holds"));
    }
    return type ? InspectTable(out) : InspectDatabase(out);
  }

 private:
  absl::Status InspectTable(Output& out) const {
    if (picture_path_ || source_.names_family())
      return absl::InvalidArgumentError(
          "--svg and --family are for a database; name its directory");
    const auto describe = [&] {
      const Progress progress = Progress::OfReading("reading", BytesAt(source_.path()));
      return admin::DescribeTable(source_.path(), questions_);
    };
    SIFTDB_ASSIGN_OR_RETURN(const admin::TableDescription table, describe());
    ReportOnTable(source_.path(), table, spelling_).Print(spelling_, out);
    return absl::OkStatus();
  }

  absl::Status InspectDatabase(Output& out) const {
    if (questions_.list_blocks || questions_.measure)
      return absl::InvalidArgumentError("--blocks and --measure are for a table; name a .sst file");
    SIFTDB_RETURN_IF_ERROR(source_.StoredOptions(DatabaseOperand::IfMissing::kFail).status());
    SIFTDB_ASSIGN_OR_RETURN(const auto database, admin::DescribeDatabase(source_.path()));
    std::vector<std::string> names;
    for (const admin::FamilyDescription& family : database.families) names.push_back(family.name);
    const auto name = std::ranges::find(names, source_.family());
    if (name == names.end()) return NoSuchFamily(source_.path(), source_.family(), names);
    const admin::FamilyDescription& family = database.families[name - names.begin()];

    if (picture_path_) {
      std::vector<TitledTree> trees;
      for (const admin::FamilyDescription& each : database.families) {
        if (source_.names_family() && &each != &family) continue;
        trees.push_back(
            {source_.path() + (names.size() > 1 ? ", family " + each.name : ""), &each});
      }
      const std::string picture = DrawTrees(trees, spelling_);
      if (picture_path_ == "-") {
        out.Print(picture);
        return absl::OkStatus();
      }
      SIFTDB_RETURN_IF_ERROR(RefuseDatabaseFile(*picture_path_));
      SIFTDB_RETURN_IF_ERROR(ReplaceFile(*picture_path_, picture));
    }
    ReportOnDatabase(source_.path(), database, family, spelling_).Print(spelling_, out);
    return absl::OkStatus();
  }

  DatabaseOperand source_;
  admin::TableQuestions questions_;
  std::optional<std::string> picture_path_;
  Spelling spelling_;
};

}  // namespace

absl::Status RunInspect(Parser parse, Output& out) { return InspectCommand().Run(parse, out); }

}  // namespace siftdb::tools
