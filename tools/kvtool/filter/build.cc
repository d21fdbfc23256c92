#include <algorithm>
#include <filesystem>
#include <system_error>

#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"
#include "tools/kvtool/filter/kinds.h"
#include "tools/kvtool/keys_operand.h"
#include "tools/kvtool/options.h"

namespace siftdb::tools {

absl::Status RunFilterBuild(Parser parse, Output& out) {
  KeysOperand source;
  Spelling spelling;
  std::string path;
  bool may_overfill = false;
  StandaloneKind kind = DefaultKind();
  std::optional<double> rate;
  std::optional<double> bits_per_key;
  std::optional<uint64_t> capacity;
  uint64_t seed = 0;
  SIFTDB_RETURN_IF_ERROR(parse(
      {"filter build",
       "Make a standalone filter from keys",
       {source.Describe()},
       "With no options it is a Bloom filter for exactly these keys, at 1%. To add keys\n"
       "later, or to merge filters, give a --capacity for all of them.\n\n"
       "Example:\n  kvtool filter build --fpr 0.001 --out words.filter words.txt",
       source.After(
           {OutOption(&path), KindOption(&kind), RateOption(&rate),
            ValueOption("--bits", "N", "Bits for each key, in place of a rate", ParseNumber,
                        &bits_per_key),
            ValueOption("--capacity", "N", "How many keys to make room for", ParseCount, &capacity),
            ValueOption("--seed", "N", "Changes which absent keys get through", ParseCount, &seed),
            OverfillFlag(&may_overfill), source.FamilyOption(), HexFlag(&spelling)})}));

  if (rate && bits_per_key) return absl::InvalidArgumentError("give --fpr or --bits, not both");
  if (capacity && kind.name == RibbonFilter::kKind) {
    return absl::InvalidArgumentError(
        "a ribbon filter takes no further keys, so it has no --capacity");
  }
  const std::string keys_path = source.path() == "-" ? "/dev/stdin" : source.path();
  if (std::error_code error; std::filesystem::equivalent(path, keys_path, error)) {
    return absl::InvalidArgumentError("--out would replace the keys themselves");
  }
  // A filter of no keys meets any other objection before a long input is read.
  FilterRecipe recipe = {1, rate.value_or(0.01), bits_per_key, seed};
  SIFTDB_RETURN_IF_ERROR(kind.build(recipe, {}).status());

  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FilterKey> keys, source.ReadDistinct(spelling, out));
  recipe.capacity = capacity.value_or(std::max<size_t>(keys.size(), 1));
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<Filter> filter, kind.build(recipe, keys));
  // Or an add that is under way would bring the old filter back.
  SIFTDB_ASSIGN_OR_RETURN(const OpenFile lock, LockOutput(path));
  return WriteFilter(*filter, path, may_overfill, out);
}

}  // namespace siftdb::tools
