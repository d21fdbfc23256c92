#include "tools/kvtool/filter/kinds.h"

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include "tools/kvtool/options.h"

namespace siftdb::tools {
namespace {

template <typename Kind>
absl::StatusOr<Kind> CreateEmpty(const FilterRecipe& recipe) {
  if (!recipe.bits_per_key) return Kind::Create(recipe.capacity, recipe.rate, recipe.seed);
  if constexpr (std::same_as<Kind, BloomFilter>) {
    return Kind::CreateWithBitsPerKey(recipe.capacity, *recipe.bits_per_key, recipe.seed);
  }
  return absl::InvalidArgumentError("--bits is for bloom and ribbon filters; give --fpr");
}

template <typename Kind>
absl::StatusOr<std::unique_ptr<Filter>> BuildByAdding(const FilterRecipe& recipe,
                                                      std::span<const FilterKey> keys) {
  SIFTDB_ASSIGN_OR_RETURN(Kind filter, CreateEmpty<Kind>(recipe));
  SIFTDB_RETURN_IF_ERROR(AddKeys(keys, filter));
  return std::make_unique<Kind>(std::move(filter));
}

absl::StatusOr<std::unique_ptr<Filter>> BuildRibbon(const FilterRecipe& recipe,
                                                    std::span<const FilterKey> keys) {
  SIFTDB_ASSIGN_OR_RETURN(
      RibbonFilter filter,
      recipe.bits_per_key
          ? RibbonFilter::BuildWithBitsPerKey(keys, *recipe.bits_per_key, recipe.seed)
          : RibbonFilter::Build(keys, recipe.rate, recipe.seed));
  return std::make_unique<RibbonFilter>(std::move(filter));
}

template <typename Kind>
constexpr StandaloneKind kAddedTo = {Kind::kKind, Kind::BytesFor, BuildByAdding<Kind>};

constexpr StandaloneKind kStandaloneKinds[] = {
    kAddedTo<BloomFilter>,
    {RibbonFilter::kKind, RibbonFilter::BytesFor, BuildRibbon},
    kAddedTo<CuckooFilter>,
    kAddedTo<CountingBloomFilter>,
    kAddedTo<ScalableBloomFilter>};

}  // namespace

StandaloneKind DefaultKind() { return kStandaloneKinds[0]; }

Option KindOption(StandaloneKind* kind) {
  std::vector<std::pair<std::string, StandaloneKind>> choices;
  for (const StandaloneKind& choice : kStandaloneKinds) choices.emplace_back(choice.name, choice);
  return ChoiceOption("--kind", "K", "The kind, by default bloom", choices, kind);
}

absl::Status AddKeys(std::span<const FilterKey> keys, Filter& filter) {
  if (auto* const bloom = dynamic_cast<BloomFilter*>(&filter)) {
    for (const FilterKey key : keys) bloom->AddExclusive(key);
  } else if (auto* const counting = dynamic_cast<CountingBloomFilter*>(&filter)) {
    counting->AddBatch(keys);
  } else if (auto* const cuckoo = dynamic_cast<CuckooFilter*>(&filter)) {
    for (const FilterKey key : keys) SIFTDB_RETURN_IF_ERROR(cuckoo->Add(key));
  } else if (auto* const scalable = dynamic_cast<ScalableBloomFilter*>(&filter)) {
    return scalable->AddBatch(keys).status();
  } else {
    return absl::FailedPreconditionError(
        "a ribbon filter takes no further keys; build it again from all of them");
  }
  return absl::OkStatus();
}

}  // namespace siftdb::tools
