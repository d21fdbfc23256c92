#include <filesystem>
#include <vector>

#include "tools/files/recognise.h"
#include "tools/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class IngestCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "ingest",
        "Add tables that TableWriter made",
        {database_.Describe(), {"TABLE", "Where they share a key, the last one wins", &tables_}},
        "Adds all of them or none, and leaves the files as they are.\n\n"
        "Example:\n  kvtool ingest fruit harvest.sst",
        {Flag("--link", "Hard-link the files, which must then never be written to", &options_.link),
         database_.FamilyOption()}};
  }

  absl::Status Run(Output& /*out*/) override {
    for (const std::string& table : tables_) {
      SIFTDB_ASSIGN_OR_RETURN(const PathKind kind, Recognise(table));
      if (kind != PathKind::kTable) return absl::InvalidArgumentError(table + " is not a table");
    }
    const std::vector<std::filesystem::path> paths(tables_.begin(), tables_.end());
    return database_.Change(DatabaseOperand::IfMissing::kFail, [&](DB& /*db*/, Family& family) {
      // They are read once to be checked, and once to be copied.
      const Progress progress =
          Progress::OfReading("ingesting", (options_.link ? 1 : 2) * TotalFileBytes(paths));
      return family.Ingest(paths, options_);
    });
  }

 private:
  DatabaseOperand database_;
  std::vector<std::string> tables_;
  IngestOptions options_;
};

}  // namespace

std::unique_ptr<Command> NewIngestCommand() { return std::make_unique<IngestCommand>(); }

}  // namespace siftdb::tools
