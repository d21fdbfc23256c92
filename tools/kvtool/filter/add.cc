#include "db/api/admin.h"
#include "tools/io/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/filter/kinds.h"
#include "tools/kvtool/keys_operand.h"
#include "tools/kvtool/options.h"

namespace siftdb::tools {

absl::Status RunFilterAdd(Parser parse, Output& out) {
  std::string path;
  bool may_overfill = false;
  KeysOperand source;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(parse(
      {"filter add",
       "Add keys to a filter",
       {FilterOperand(&path), source.Describe()},
       "Adds all of the keys or none. Several adds to one file may run at once.\n\n"
       "Example:\n  echo quince | kvtool filter add words.filter -",
       source.After({OverfillFlag(&may_overfill), source.FamilyOption(), HexFlag(&spelling)})}));

  // The keys first, so that a slow pipe holds no lock.
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FilterKey> keys, source.ReadDistinct(spelling, out));
  SIFTDB_ASSIGN_OR_RETURN(const OpenFile lock, LockForUpdate(path));
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, ReadFilter(path));
  SIFTDB_RETURN_IF_ERROR(AddKeys(keys, *filter));
  return WriteFilter(*filter, path, may_overfill, out);
}

}  // namespace siftdb::tools
