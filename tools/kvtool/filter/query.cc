#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/filter/keys_operand.h"
#include "tools/kvtool/options.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

void PrintKey(std::string_view key, bool escape, Output& out) {
  if (escape) return out.PrintRow({key});
  out.Print(key);
  out.Print("\n");
}

class FilterQueryCommand final : public Command {
 public:
  Usage Describe() override {
    return {"filter query",
            "Print the keys that may be in a filter",
            {FilterOperand(&path_), keys_.Describe()},
            "Prints each key as it was read, in order; on a terminal or from a database,\n"
            "escaped as by scan. Exits with 1 if it selects no key.\n\n"
            "Example:\n  kvtool filter query --absent words.filter essay-words.txt",
            {Flag("-v,--absent", "Select the keys that are certainly absent instead", &absent_),
             Flag("-c,--count", "Print only how many keys are selected", &count_only_)}};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, ReadFilter(path_));
    // A database's keys may hold line ends.
    const bool escape = out.is_terminal() || keys_.is_database();
    uint64_t selected = 0;
    SIFTDB_RETURN_IF_ERROR(keys_.ForEach([&](std::string_view key) {
      if (filter->MayContain(key) == absent_) return true;
      ++selected;
      if (!count_only_) PrintKey(key, escape, out);
      return out.ok();
    }));
    if (count_only_) out.Format("%d\n", selected);
    if (selected > 0) return absl::OkStatus();
    return absl::NotFoundError(absent_ ? "no key is certainly absent" : "no key is in the filter");
  }

 private:
  std::string path_;
  KeysOperand keys_;
  bool absent_ = false;
  bool count_only_ = false;
};

}  // namespace

std::unique_ptr<Command> NewFilterQueryCommand() { return std::make_unique<FilterQueryCommand>(); }

}  // namespace siftdb::tools
