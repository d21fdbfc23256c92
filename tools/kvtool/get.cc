#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/listing.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class GetCommand final : public Command {
 public:
  Usage Describe() override {
    return {"get",
            "Print a key's value",
            {database_.Describe(), {"KEY", "The key to look up", &key_}},
            "Prints the exact bytes and a newline; on a terminal, escaped as by scan.\n"
            "Exits with 1 if the key is absent.\n\n"
            "Example:\n  kvtool get fruit apple",
            {database_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)}};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const std::string key, BytesOf(key_, spelling_));
    SIFTDB_ASSIGN_OR_RETURN(OpenDatabase open, database_.OpenReadOnly());
    const absl::StatusOr<PinnedValue> found = open.family.GetPinned(key);
    if (absl::IsNotFound(found.status())) return database_.NoSuchKey(key_);
    SIFTDB_RETURN_IF_ERROR(found.status());
    Listing listing(spelling_, out);
    return spelling_.json ? listing.Add({{"key", key}, {"value", found->value()}})
                          : listing.Add({{"value", found->value()}});
  }

 private:
  DatabaseOperand database_;
  std::string key_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewGetCommand() { return std::make_unique<GetCommand>(); }

}  // namespace siftdb::tools
