#include <algorithm>

#include "absl/strings/str_cat.h"
#include "table/verify.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/operands.h"
#include "tools/text/escape.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

class VerifyCommand final : public Command {
 public:
  Usage Describe() override {
    return {"verify",
            "Check a table for damage",
            {table_.Describe()},
            "Checks every checksum, the order of the keys, and every key against the index\n"
            "and the filter. Names each damaged block, and exits with 1 if there is one.\n\n"
            "Example:\n  for table in fruit/*.sst; do kvtool verify \"$table\"; done"};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const auto table, table_.Open());
    const std::string& path = table->file().path().native();
    const std::vector<absl::Status> faults = internal::VerifyTable(*table);
    if (faults.empty()) {
      out.Format("%s: ok (keys: %d, data blocks: %d)\n", Escaped(path),
                 table->properties().key_count, table->index().block_count());
      return absl::OkStatus();
    }

    for (const absl::Status& fault : faults) out.Complain(fault);
    // A block that could not be read may yet be sound.
    const bool damaged = std::ranges::any_of(faults, absl::IsDataLoss);
    return {damaged ? absl::StatusCode::kDataLoss : faults.front().code(),
            absl::StrCat(path, ": failed (bad blocks: ", faults.size(), ")")};
  }

 private:
  TableOperand table_;
};

}  // namespace

std::unique_ptr<Command> NewVerifyCommand() { return std::make_unique<VerifyCommand>(); }

}  // namespace siftdb::tools
