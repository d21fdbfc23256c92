#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/keys_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/listing.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class FilterQueryCommand final : public Command {
 public:
  Usage Describe() override {
    return {"filter query",
            "Print the keys that may be in a filter",
            {FilterOperand(&path_), keys_.Describe()},
            "Prints each key as it was read, in order; on a terminal, escaped as by scan.\n"
            "Exits with 1 if it selects no key.\n\n"
            "Example:\n  kvtool filter query --absent words.filter essay-words.txt",
            keys_.After(
                {Flag("-v,--absent", "Select the keys that are certainly absent instead", &absent_),
                 Flag("-c,--count", "Print only how many keys are selected", &count_only_),
                 keys_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)})};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, ReadFilter(path_));
    Listing listing(spelling_, out);
    uint64_t selected = 0;
    const char* const activity = count_only_ || out.is_file() ? "querying" : nullptr;
    SIFTDB_RETURN_IF_ERROR(keys_.ForEach(spelling_, activity, out, [&](std::string_view key) {
      if (filter->MayContain(key) == absent_) return absl::OkStatus();
      ++selected;
      return count_only_ ? absl::OkStatus() : listing.Add({{"key", key}});
    }));
    if (count_only_) out.Print(CountLine(selected, spelling_));
    if (selected > 0) return absl::OkStatus();
    return absl::NotFoundError(absent_ ? "no key is certainly absent" : "no key is in the filter");
  }

 private:
  std::string path_;
  KeysOperand keys_;
  Spelling spelling_;
  bool absent_ = false;
  bool count_only_ = false;
};

}  // namespace

std::unique_ptr<Command> NewFilterQueryCommand() { return std::make_unique<FilterQueryCommand>(); }

}  // namespace siftdb::tools
