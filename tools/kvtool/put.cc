#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class PutCommand final : public Command {
 public:
  Usage Describe() override {
    return {"put",
            "Store a value under a key",
            {database_.Describe(), {"KEY", "The key", &key_}, {"VALUE", "Its new value", &value_}},
            "Creates the database if there is none. The value is durable on return.\n\n"
            "Examples:\n  kvtool put fruit apple red\n  kvtool put fruit -- -key -value",
            {ValueOption("--ttl", "TIME",
                         "How long it lives, as 90s, 7d or forever, if not as its family says",
                         ParseTimeToLive, &options_.time_to_live),
             database_.FamilyOption(), HexFlag(&spelling_)}};
  }

  absl::Status Run(Output& /*out*/) override {
    SIFTDB_ASSIGN_OR_RETURN(const std::string key, BytesOf(key_, spelling_));
    SIFTDB_ASSIGN_OR_RETURN(const std::string value, BytesOf(value_, spelling_));
    // `Put` would refuse it too, but only after the database had been created.
    if (key.size() > kMaxKeyBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("the key is longer than the limit, ", kMaxKeyBytes, " bytes"));
    }
    return database_.Change(DatabaseOperand::IfMissing::kCreate, [&](DB& /*db*/, Family& family) {
      return family.Put(key, value, options_);
    });
  }

 private:
  DatabaseOperand database_;
  std::string key_;
  std::string value_;
  WriteOptions options_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewPutCommand() { return std::make_unique<PutCommand>(); }

}  // namespace siftdb::tools
