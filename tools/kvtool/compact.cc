#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"

namespace siftdb::tools {
namespace {

class CompactCommand final : public Command {
 public:
  Usage Describe() override {
    return {"compact",
            "Merge everything into one sorted run of tables",
            {database_.Describe()},
            "Gives back the space of deleted and overwritten values.\n\n"
            "Example:\n  kvtool compact fruit"};
  }

  absl::Status Run(Output& /*out*/) override {
    return database_.Change(DatabaseOperand::IfMissing::kFail, [](DB& db) { return db.Compact(); });
  }

 private:
  DatabaseOperand database_;
};

}  // namespace

std::unique_ptr<Command> NewCompactCommand() { return std::make_unique<CompactCommand>(); }

}  // namespace siftdb::tools
