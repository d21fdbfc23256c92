#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"
#include "util/status.h"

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
            "Example:\n  kvtool get fruit apple"};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, database_.OpenReadOnly());
    const absl::StatusOr<PinnedValue> found = db->GetPinned(key_);
    if (absl::IsNotFound(found.status())) {
      return absl::NotFoundError(absl::StrCat("no key \"", key_, "\""));
    }
    SIFTDB_RETURN_IF_ERROR(found.status());
    if (out.is_terminal()) {
      out.PrintRow({found->value()});
    } else {
      out.Print(found->value());
      out.Print("\n");
    }
    return absl::OkStatus();
  }

 private:
  DatabaseOperand database_;
  std::string key_;
};

}  // namespace

std::unique_ptr<Command> NewGetCommand() { return std::make_unique<GetCommand>(); }

}  // namespace siftdb::tools
