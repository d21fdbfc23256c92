#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"

namespace siftdb::tools {

absl::Status RunPut(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::string given_key;
  std::string given_value;
  WriteOptions options{.sync = true};
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"put",
             "Store a value under a key",
             {database.Describe(),
              {"KEY", "The key", &given_key},
              {"VALUE", "Its new value", &given_value}},
             "Creates the database if there is none. The value is durable on return.\n\n"
             "Examples:\n  kvtool put fruit apple red\n  kvtool put fruit -- -key -value",
             {ValueOption("--ttl", "TIME",
                          "How long it lives, as 90s, 7d or forever, if not as its family says",
                          ParseTimeToLive, &options.time_to_live),
              database.FamilyOption(), HexFlag(&spelling)}}));

  SIFTDB_ASSIGN_OR_RETURN(const std::string key, BytesOf(given_key, spelling));
  SIFTDB_ASSIGN_OR_RETURN(const std::string value, BytesOf(given_value, spelling));
  // `Put` would refuse it too, but only after the database had been created.
  if (key.size() > kMaxKeyBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the key is longer than the limit, ", kMaxKeyBytes, " bytes"));
  }
  return database.Change(DatabaseOperand::IfMissing::kCreate, [&](DB& /*db*/, Family& family) {
    return family.Put(key, value, options);
  });
}

}  // namespace siftdb::tools
