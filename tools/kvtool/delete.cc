#include <optional>

#include "db/read/key_bounds.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/kvtool/range_options.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class DeleteCommand final : public Command {
 public:
  Usage Describe() override {
    return {"delete",
            "Remove a key, or a range of them",
            {database_.Describe(), {"KEY", "The key to remove", &key_}},
            "Succeeds whether or not the keys were there. A range needs both of its ends, or\n"
            "a prefix, and takes the same time however many keys it holds.\n\n"
            "Examples:\n  kvtool delete fruit apple\n  kvtool delete fruit --from a --to c",
            range_.After({database_.FamilyOption(), HexFlag(&spelling_)})};
  }

  absl::Status Run(Output& /*out*/) override {
    if (key_.has_value() == range_.is_given())
      return absl::InvalidArgumentError("give either a KEY, or --from and --to, or --prefix");
    WriteBatch batch;
    if (key_) {
      SIFTDB_ASSIGN_OR_RETURN(const std::string key, BytesOf(*key_, spelling_));
      batch.Delete(key);
    } else {
      SIFTDB_RETURN_IF_ERROR(AddRange(batch));
    }
    return database_.Change(DatabaseOperand::IfMissing::kFail,
                            [&](DB& /*db*/, Family& family) { return family.Write(batch); });
  }

 private:
  // An end that a script forgot must not take the rest of the database with it.
  absl::Status AddRange(WriteBatch& batch) const {
    SIFTDB_ASSIGN_OR_RETURN(const ReadOptions range, range_.ForScan(spelling_));
    if (range.prefix.empty() && !(range.lower_bound && range.upper_bound)) {
      return absl::InvalidArgumentError(
          "a range needs both --from and --to, or a --prefix that is not empty; --from '' is the "
          "start");
    }
    internal::KeyBounds bounds(range);
    // No key comes after a prefix of 0xff bytes, so its range ends with the greatest key.
    if (!bounds.upper) {
      bounds.upper = std::string(kMaxKeyBytes, '\xff');
      if (bounds.lower <= *bounds.upper) batch.Delete(*bounds.upper);
    }
    if (bounds.lower < *bounds.upper) batch.DeleteRange(bounds.lower, *bounds.upper);
    return absl::OkStatus();
  }

  DatabaseOperand database_;
  std::optional<std::string> key_;
  RangeOptions range_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewDeleteCommand() { return std::make_unique<DeleteCommand>(); }

}  // namespace siftdb::tools
