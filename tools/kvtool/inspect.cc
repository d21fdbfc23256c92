#include <algorithm>
#include <optional>

#include "db/catalog/manifest_reader.h"
#include "tools/files/recognise.h"
#include "tools/files/whole_file.h"
#include "tools/inspect/database_report.h"
#include "tools/inspect/table_report.h"
#include "tools/inspect/tree_picture.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/salvage/stored_file.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class InspectCommand {
 public:
  absl::Status Run(Parser parse, Output& out) {
    SIFTDB_RETURN_IF_ERROR(
        parse({"inspect",
               "Show what a database or a table is made of",
               {source_.Describe("PATH", "A database or a table")},
               "Of a database: its settings, levels, tables, memory, and the reads that a miss\n"
               "wastes. Of a table: its layout, keys and filter. A rate is the share of absent\n"
               "keys that a filter lets through.\n\n"
               "Examples:\n  kvtool inspect fruit --svg fruit.svg\n"
               "  kvtool inspect fruit/000007-5e1f09c2.sst --measure",
               {Flag("--blocks", "List a table's data blocks", &questions_.list_blocks),
                Flag("--measure", "Try absent keys on a table's filter", &questions_.measure),
                ValueOption("--svg", "FILE", "Draw the tree of each family, or of the one named",
                            ParseName, &picture_path_),
                source_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)}}));

    SIFTDB_ASSIGN_OR_RETURN(const PathKind kind, Recognise(source_.path()));
    if (kind == PathKind::kLog)
      return absl::InvalidArgumentError(source_.path() +
                                        " is a log; kvtool dump shows what it holds");
    return kind == PathKind::kTable ? InspectTable(out) : InspectDatabase(out);
  }

 private:
  absl::Status InspectTable(Output& out) const {
    if (picture_path_ || source_.names_family())
      return absl::InvalidArgumentError(
          "--svg and --family are for a database; name its directory");
    SIFTDB_ASSIGN_OR_RETURN(const auto table, StoredTable{StoredFile::At(source_.path())}.Open());
    SIFTDB_ASSIGN_OR_RETURN(const Report report, ReportOnTable(*table, questions_, spelling_));
    report.Print(spelling_, out);
    return absl::OkStatus();
  }

  absl::Status InspectDatabase(Output& out) const {
    if (questions_.list_blocks || questions_.measure)
      return absl::InvalidArgumentError("--blocks and --measure are for a table; name a .sst file");
    SIFTDB_ASSIGN_OR_RETURN(const internal::Recovered database, Recover());
    std::vector<std::string> names;
    for (const internal::TreeContents& family : database.families) names.push_back(family.name);
    const auto name = std::ranges::find(names, source_.family());
    if (name == names.end()) return NoSuchFamily(source_.path(), source_.family(), names);
    const internal::TreeContents& family = database.families[name - names.begin()];

    if (picture_path_) {
      std::vector<TitledTree> trees;
      for (const internal::TreeContents& each : database.families) {
        if (source_.names_family() && &each != &family) continue;
        trees.push_back({source_.path() + (names.size() > 1 ? ", family " + each.name : ""),
                         each.version.get()});
      }
      const std::string picture = DrawTrees(trees, spelling_);
      if (picture_path_ == "-") {
        out.Print(picture);
        return absl::OkStatus();
      }
      SIFTDB_RETURN_IF_ERROR(RefuseDatabaseFile(*picture_path_));
      SIFTDB_RETURN_IF_ERROR(ReplaceFile(*picture_path_, picture));
    }
    ReportOnDatabase(database, family, spelling_).Print(spelling_, out);
    return absl::OkStatus();
  }

  // As a read-only `Open` does, but keeping what that hides.
  absl::StatusOr<internal::Recovered> Recover() const {
    SIFTDB_RETURN_IF_ERROR(source_.StoredOptions(DatabaseOperand::IfMissing::kFail).status());
    SIFTDB_ASSIGN_OR_RETURN(const auto directory,
                            internal::PosixFileSystem().OpenDirectory(source_.path()));
    SIFTDB_ASSIGN_OR_RETURN(const auto manifest, internal::Survey(*directory));
    if (!manifest.has_value()) return internal::NoDatabaseError(source_.path());
    return RecoverWithoutLock(std::make_shared<internal::TableCache>(directory, manifest->database,
                                                                     Options{.read_only = true}));
  }

  DatabaseOperand source_;
  TableQuestions questions_;
  std::optional<std::string> picture_path_;
  Spelling spelling_;
};

}  // namespace

absl::Status RunInspect(Parser parse, Output& out) { return InspectCommand().Run(parse, out); }

}  // namespace siftdb::tools
