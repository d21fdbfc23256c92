#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/report/progress.h"

namespace siftdb::tools {
namespace {

class CompactCommand final : public Command {
 public:
  Usage Describe() override {
    return {"compact",
            "Merge everything into one sorted run of tables",
            {database_.Describe()},
            "Gives back the space of deleted and overwritten values, in every family unless\n"
            "one is named.\n\n"
            "Example:\n  kvtool compact fruit",
            {database_.FamilyOption()}};
  }

  absl::Status Run(Output& /*out*/) override {
    return database_.Change(DatabaseOperand::IfMissing::kFail, [&](DB& db, Family& family) {
      const bool is_whole = !database_.names_family();
      const Progress progress = Progress::OfReading(
          "compacting", (is_whole ? db.GetStats() : family.GetStats()).table_bytes);
      return is_whole ? db.Compact() : family.Compact();
    });
  }

 private:
  DatabaseOperand database_;
};

}  // namespace

std::unique_ptr<Command> NewCompactCommand() { return std::make_unique<CompactCommand>(); }

}  // namespace siftdb::tools
