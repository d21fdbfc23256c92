#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"

namespace siftdb::tools {
namespace {

class DeleteCommand final : public Command {
 public:
  Usage Describe() override {
    return {"delete",
            "Remove a key",
            {database_.Describe(), {"KEY", "The key to remove", &key_}},
            "Succeeds whether or not the key was there.\n\n"
            "Example:\n  kvtool delete fruit apple"};
  }

  absl::Status Run(Output& /*out*/) override {
    return database_.Change(DatabaseOperand::IfMissing::kFail,
                            [&](DB& db) { return db.Delete(key_); });
  }

 private:
  DatabaseOperand database_;
  std::string key_;
};

}  // namespace

std::unique_ptr<Command> NewDeleteCommand() { return std::make_unique<DeleteCommand>(); }

}  // namespace siftdb::tools
