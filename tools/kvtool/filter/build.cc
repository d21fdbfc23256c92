#include <algorithm>
#include <filesystem>
#include <system_error>

#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/filter/kinds.h"
#include "tools/kvtool/keys_operand.h"
#include "tools/kvtool/options.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class FilterBuildCommand final : public Command {
 public:
  Usage Describe() override {
    return {"filter build",
            "Make a standalone filter from keys",
            {keys_.Describe()},
            "With no options it is a Bloom filter for exactly these keys, at 1%. To add keys\n"
            "later, or to merge filters, give a --capacity for all of them.\n\n"
            "Example:\n  kvtool filter build --fpr 0.001 --out words.filter words.txt",
            keys_.After({OutOption(&path_), KindOption(&kind_), RateOption(&rate_),
                         ValueOption("--bits", "N", "Bits for each key, in place of a rate",
                                     ParseNumber, &bits_per_key_),
                         ValueOption("--capacity", "N", "How many keys to make room for",
                                     ParseCount, &capacity_),
                         ValueOption("--seed", "N", "Changes which absent keys get through",
                                     ParseCount, &seed_),
                         OverfillFlag(&may_overfill_), keys_.FamilyOption(), HexFlag(&spelling_)})};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_RETURN_IF_ERROR(CheckOptions());
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<FilterKey> keys, keys_.ReadDistinct(spelling_, out));
    const FilterRecipe recipe = {.capacity = capacity_.value_or(std::max<size_t>(keys.size(), 1)),
                                 .rate = rate_.value_or(0.01),
                                 .bits_per_key = bits_per_key_,
                                 .seed = seed_};
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, kind_.build(recipe, keys));
    return WriteFilter(*filter, path_, may_overfill_, out);
  }

 private:
  absl::Status CheckOptions() const {
    if (rate_ && bits_per_key_) return absl::InvalidArgumentError("give --fpr or --bits, not both");
    if (capacity_ && kind_.name == RibbonFilter::kKind) {
      return absl::InvalidArgumentError(
          "a ribbon filter takes no further keys, so it has no --capacity");
    }
    const std::string keys_path = keys_.path() == "-" ? "/dev/stdin" : keys_.path();
    if (std::error_code error; std::filesystem::equivalent(path_, keys_path, error)) {
      return absl::InvalidArgumentError("--out would replace the keys themselves");
    }
    // A filter of no keys meets any other objection before a long input is read.
    const FilterRecipe trial = {1, rate_.value_or(0.01), bits_per_key_, seed_};
    return kind_.build(trial, {}).status();
  }

  KeysOperand keys_;
  Spelling spelling_;
  std::string path_;
  bool may_overfill_ = false;
  StandaloneKind kind_ = DefaultKind();
  std::optional<double> rate_;
  std::optional<double> bits_per_key_;
  std::optional<uint64_t> capacity_;
  uint64_t seed_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewFilterBuildCommand() { return std::make_unique<FilterBuildCommand>(); }

}  // namespace siftdb::tools
