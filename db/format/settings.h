// A family's options: checking them, storing them, and what they mean for a table.

#ifndef SIFTDB_DB_FORMAT_SETTINGS_H_
#define SIFTDB_DB_FORMAT_SETTINGS_H_

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/merge_operator.h"
#include "siftdb/options.h"
#include "table/format/table_filters.h"
#include "util/base/coding.h"
#include "util/base/compression.h"

namespace siftdb::internal {

inline constexpr int kLevelCount = 7;
inline constexpr int kLastLevel = kLevelCount - 1;

struct FamilySettings {
  FamilyOptions options = {};
  // Outlives the operator itself, which a process may not have been given.
  std::string merge_operator_name = {};

  // These settings, with those that `wanted` gives in their place. All of the result count as
  // given. `InvalidArgument` for a bad option, or for an operator of another name.
  absl::StatusOr<FamilySettings> With(const FamilyOptions& wanted) const;
  // The same for a caller who has already checked `wanted`, and asked its operator for the name.
  absl::StatusOr<FamilySettings> With(const FamilyOptions& wanted,
                                      const std::string& operator_name) const;

  // Why there is no operator to use.
  absl::Status MissingOperatorError() const;

  // All but `large_value_size`, which version 1 lacks and so has a field of its own.
  void AppendTo(std::string& out) const;
  static absl::StatusOr<FamilySettings> Read(ByteReader& reader);

  // Whether they are stored alike.
  bool operator==(const FamilySettings& other) const;
};

// Empty without one.
std::string OperatorName(const FamilyOptions& options);

absl::Status CheckFilterOptions(const FilterOptions& filter);
absl::Status CheckFamilyOptions(const FamilyOptions& options);
absl::Status CheckTimeToLive(std::chrono::milliseconds time_to_live);

Codec CodecFor(const FamilyOptions& options, int level);
// With the bits that a family of one run would get. A large run of level 0 may get another design:
// see "db/compaction/filter_budget.h".
FilterSpec FilterSpecFor(const FilterOptions& filter, int level);

// Null if none has that name.
std::shared_ptr<const MergeOperator> BuiltInOperator(std::string_view name);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_SETTINGS_H_
