// The merge operators of the model workload, and what each must do, worked out apart from the
// library's own.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_OPERATORS_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_OPERATORS_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "siftdb/merge_operator.h"

namespace siftdb::test {

enum class ModelOperator {
  kNone,
  kCounter,
  kAppend,
  // Not built in, and without `Combine`. The result depends on the key, on whether it had a value,
  // and on every operand and their order.
  kDigest,
};

// Null for `kNone`.
std::shared_ptr<const MergeOperator> NewMergeOperator(ModelOperator kind);

// What `key` holds once `operand` is merged into `value`.
std::string MergedValue(ModelOperator kind, std::string_view key,
                        const std::optional<std::string>& value, std::string_view operand);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_OPERATORS_H_
