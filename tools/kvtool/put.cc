#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"

namespace siftdb::tools {
namespace {

class PutCommand final : public Command {
 public:
  Usage Describe() override {
    return {"put",
            "Store a value under a key",
            {database_.Describe(), {"KEY", "The key", &key_}, {"VALUE", "Its new value", &value_}},
            "Creates the database if there is none. The value is durable on return.\n\n"
            "Examples:\n  kvtool put fruit apple red\n  kvtool put fruit -- -key -value"};
  }

  absl::Status Run(Output& /*out*/) override {
    // `Put` would refuse it too, but only after the database had been created.
    if (key_.size() > kMaxKeyBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("the key is longer than the limit, ", kMaxKeyBytes, " bytes"));
    }
    return database_.Change(DatabaseOperand::IfMissing::kCreate,
                            [&](DB& db) { return db.Put(key_, value_); });
  }

 private:
  DatabaseOperand database_;
  std::string key_;
  std::string value_;
};

}  // namespace

std::unique_ptr<Command> NewPutCommand() { return std::make_unique<PutCommand>(); }

}  // namespace siftdb::tools
