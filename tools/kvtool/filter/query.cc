#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/keys_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/listing.h"

namespace siftdb::tools {

absl::Status RunFilterQuery(Parser parse, Output& out) {
  std::string path;
  KeysOperand keys;
  Spelling spelling;
  bool absent = false;
  bool count_only = false;
  SIFTDB_RETURN_IF_ERROR(
      parse({"filter query",
             "Print the keys that may be in a filter",
             {FilterOperand(&path), keys.Describe()},
             "Prints each key as it was read, in order; on a terminal, escaped as by scan.\n"
             "Exits with 1 if it selects no key.\n\n"
             "Example:\n  kvtool filter query --absent words.filter essay-words.txt",
             keys.After(
                 {Flag("-v,--absent", "Select the keys that are certainly absent instead", &absent),
                  Flag("-c,--count", "Print only how many keys are selected", &count_only),
                  keys.FamilyOption(), HexFlag(&spelling), JsonFlag(&spelling)})}));

  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, ReadFilter(path));
  Listing listing(spelling, out);
  uint64_t selected = 0;
  const char* const activity = count_only || out.is_file() ? "querying" : nullptr;
  SIFTDB_RETURN_IF_ERROR(keys.ForEach(spelling, activity, out, [&](std::string_view key) {
    if (filter->MayContain(key) == absent) return absl::OkStatus();
    ++selected;
    return count_only ? absl::OkStatus() : listing.Add({{"key", key}});
  }));
  if (count_only) out.Print(CountLine(selected, spelling));
  if (selected > 0) return absl::OkStatus();
  return absl::NotFoundError(absent ? "no key is certainly absent" : "no key is in the filter");
}

}  // namespace siftdb::tools
