#include "tools/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/filter/kinds.h"
#include "tools/kvtool/keys_operand.h"
#include "tools/kvtool/options.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class FilterAddCommand final : public Command {
 public:
  Usage Describe() override {
    return {"filter add",
            "Add keys to a filter",
            {FilterOperand(&path_), keys_.Describe()},
            "Adds all of the keys or none. Several adds to one file may run at once.\n\n"
            "Example:\n  echo quince | kvtool filter add words.filter -",
            keys_.After({OverfillFlag(&may_overfill_), keys_.FamilyOption(), HexFlag(&spelling_)})};
  }

  absl::Status Run(Output& out) override {
    // The keys first, so that a slow pipe holds no lock.
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<FilterKey> keys, keys_.ReadDistinct(spelling_, out));
    SIFTDB_ASSIGN_OR_RETURN(const internal::Descriptor lock, LockForUpdate(path_));
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, ReadFilter(path_));
    SIFTDB_RETURN_IF_ERROR(AddKeys(keys, *filter));
    return WriteFilter(*filter, path_, may_overfill_, out);
  }

 private:
  std::string path_;
  bool may_overfill_ = false;
  KeysOperand keys_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewFilterAddCommand() { return std::make_unique<FilterAddCommand>(); }

}  // namespace siftdb::tools
