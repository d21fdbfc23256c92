#include <span>

#include "tools/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class FilterMergeCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "filter merge",
        "Make one Bloom filter of the keys of several",
        {{"FILTER", "Bloom filters built with the same --capacity, --fpr and --seed", &inputs_}},
        "Example:\n  kvtool filter merge --out week.filter monday.filter tuesday.filter",
        {OutOption(&path_), OverfillFlag(&may_overfill_)}};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(BloomFilter merged, ReadFilter<BloomFilter>(inputs_.front()));
    for (const std::string& input : std::span(inputs_).subspan(1)) {
      SIFTDB_ASSIGN_OR_RETURN(const BloomFilter next, ReadFilter<BloomFilter>(input));
      if (const absl::Status status = merged.Merge(next); !status.ok()) return About(input, status);
    }
    return WriteFilter(merged, path_, may_overfill_, out);
  }

 private:
  std::vector<std::string> inputs_;
  std::string path_;
  bool may_overfill_ = false;
};

}  // namespace

std::unique_ptr<Command> NewFilterMergeCommand() { return std::make_unique<FilterMergeCommand>(); }

}  // namespace siftdb::tools
