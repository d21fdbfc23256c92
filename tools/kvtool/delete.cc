#include <optional>

#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/kvtool/range_options.h"

namespace siftdb::tools {
namespace {

// An end that a script forgot must not take the rest of the database with it.
absl::Status AddRange(const RangeOptions& options, Spelling spelling, WriteBatch& batch) {
  SIFTDB_ASSIGN_OR_RETURN(const ReadOptions range, options.ForScan(spelling));
  if (range.prefix.empty() && !(range.lower_bound && range.upper_bound)) {
    return absl::InvalidArgumentError(
        "a range needs both --from and --to, or a --prefix that is not empty; --from '' is the "
        "start");
  }
  auto [lower, upper] = admin::RangeOf(range);
  // No key comes after a prefix of 0xff bytes, so its range ends with the greatest key.
  if (!upper) {
    upper = std::string(kMaxKeyBytes, '\xff');
    if (lower <= *upper) batch.Delete(*upper);
  }
  if (lower < *upper) batch.DeleteRange(lower, *upper);
  return absl::OkStatus();
}

}  // namespace

absl::Status RunDelete(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::optional<std::string> given_key;
  RangeOptions range;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"delete",
             "Remove a key, or a range of them",
             {database.Describe(), {"KEY", "The key to remove", &given_key}},
             "Succeeds whether or not the keys were there. A range needs both of its ends, or\n"
             "a prefix, and takes the same time however many keys it holds.\n\n"
             "Examples:\n  kvtool delete fruit apple\n  kvtool delete fruit --from a --to c",
             range.After({database.FamilyOption(), HexFlag(&spelling)})}));

  if (given_key.has_value() == range.is_given())
    return absl::InvalidArgumentError("give either a KEY, or --from and --to, or --prefix");
  WriteBatch batch;
  if (given_key) {
    SIFTDB_ASSIGN_OR_RETURN(const std::string key, BytesOf(*given_key, spelling));
    batch.Delete(key);
  } else {
    SIFTDB_RETURN_IF_ERROR(AddRange(range, spelling, batch));
  }
  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& /*db*/, Family& family) {
    return family.Write(batch, {.sync = true});
  });
}

}  // namespace siftdb::tools
