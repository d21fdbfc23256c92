#include "tools/import/copy.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class ImportCommand final : public Command {
 public:
  Usage Describe() override {
    return {"import",
            "Copy a LevelDB or RocksDB database into a new one",
            {{"SOURCE", "Its directory, which is never changed", &source_},
             {"DB", "The new database; must not exist", &target_}},
            "Brings every column family, and the writes still in the log, through the shared\n"
            "library of the source's own engine. Damage, a running writer, a custom\n"
            "comparator or merge operator, DBWithTTL, wide columns and user timestamps are\n"
            "errors, and leave no database.\n\n"
            "Example:\n  kvtool import rocks fruit",
            {ValueOption("--library", "FILE", "The engine's library, if not the system's",
                         ParseName, &library_),
             JsonFlag(&spelling_)}};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const auto families, Import(source_, target_, library_));
    std::vector<std::vector<Report::Field>> rows;
    for (const ImportedFamily& family : families)
      rows.push_back({{"family", Cell::Text(family.name)}, {"keys", Cell::Count(family.keys)}});
    Report report;
    report.AddTable("imported", std::move(rows));
    report.Print(spelling_, out);
    return absl::OkStatus();
  }

 private:
  std::string source_;
  std::string target_;
  std::optional<std::string> library_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewImportCommand() { return std::make_unique<ImportCommand>(); }

}  // namespace siftdb::tools
