#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/listing.h"

namespace siftdb::tools {

absl::Status RunGet(Parser parse, Output& out) {
  DatabaseOperand database;
  std::string given_key;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"get",
             "Print a key's value",
             {database.Describe(), {"KEY", "The key to look up", &given_key}},
             "Prints the exact bytes and a newline; on a terminal, escaped as by scan.\n"
             "Exits with 1 if the key is absent.\n\n"
             "Example:\n  kvtool get fruit apple",
             {database.FamilyOption(), HexFlag(&spelling), JsonFlag(&spelling)}}));

  SIFTDB_ASSIGN_OR_RETURN(const std::string key, BytesOf(given_key, spelling));
  SIFTDB_ASSIGN_OR_RETURN(OpenDatabase open, database.OpenReadOnly());
  const absl::StatusOr<PinnedValue> found = open.family.GetPinned(key);
  if (absl::IsNotFound(found.status())) return database.NoSuchKey(given_key);
  SIFTDB_RETURN_IF_ERROR(found.status());
  Listing listing(spelling, out);
  return spelling.json ? listing.Add({{"key", key}, {"value", found->value()}})
                       : listing.Add({{"value", found->value()}});
}

}  // namespace siftdb::tools
