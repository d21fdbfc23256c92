// The five kinds of filter, for commands that learn the kind only when they run.

#ifndef SIFTDB_TOOLS_KVTOOL_FILTER_KINDS_H_
#define SIFTDB_TOOLS_KVTOOL_FILTER_KINDS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "siftdb/filter.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

struct FilterRecipe {
  uint64_t capacity;
  double rate;
  std::optional<double> bits_per_key;  // in place of the rate
  uint64_t seed;
};

struct StandaloneKind {
  std::string_view name;
  absl::StatusOr<size_t> (*bytes_for)(uint64_t capacity, double rate);
  absl::StatusOr<std::unique_ptr<Filter>> (*build)(const FilterRecipe& recipe,
                                                   std::span<const FilterKey> keys);
};

StandaloneKind DefaultKind();
Option KindOption(StandaloneKind* kind);

// `FailedPrecondition` for a Ribbon filter. A failure may leave some of the keys added.
absl::Status AddKeys(std::span<const FilterKey> keys, Filter& filter);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_FILTER_KINDS_H_
