#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

class ScanCommand final : public Command {
 public:
  Usage Describe() override {
    return {"scan",
            "Print every key and its value, in order",
            {database_.Describe()},
            "Each line is a key, a tab and a value. Backslashes, control characters and\n"
            "bytes that are not UTF-8 appear as \\\\, \\t, \\n, \\r or \\xNN.\n\n"
            "Example:\n  kvtool scan fruit | cut -f1"};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, database_.OpenReadOnly());
    return db->Scan({.fill_cache = false}, [&](std::string_view key, std::string_view value) {
      out.PrintRow({key, value});
      return out.ok();
    });
  }

 private:
  DatabaseOperand database_;
};

}  // namespace

std::unique_ptr<Command> NewScanCommand() { return std::make_unique<ScanCommand>(); }

}  // namespace siftdb::tools
