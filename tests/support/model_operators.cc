#include "tests/support/model_operators.h"

#include <cstdint>
#include <functional>

namespace siftdb::test {
namespace {

constexpr std::string_view kAppendSeparator = ", ";

std::string DigestOf(std::string_view key, bool exists, std::string_view value,
                     std::string_view operand) {
  const std::hash<std::string_view> hash;
  return std::to_string(((hash(key) + (exists ? 1 : 0)) * 31 + hash(value)) * 31 + hash(operand));
}

class DigestOperator final : public MergeOperator {
 public:
  std::string_view name() const override { return "digest"; }

  absl::Status Apply(std::string_view key, std::string_view operand, bool exists,
                     std::string& value) const override {
    value = DigestOf(key, exists, value, operand);
    return absl::OkStatus();
  }
};

std::string WrappingSum(const std::string& one, const std::string& other) {
  return std::to_string(static_cast<int64_t>(static_cast<uint64_t>(std::stoll(one)) +
                                             static_cast<uint64_t>(std::stoll(other))));
}

}  // namespace

std::shared_ptr<const MergeOperator> NewMergeOperator(ModelOperator kind) {
  switch (kind) {
    case ModelOperator::kCounter:
      return CounterOperator();
    case ModelOperator::kAppend:
      return AppendOperator(kAppendSeparator);
    case ModelOperator::kDigest:
      return std::make_shared<DigestOperator>();
    default:
      return nullptr;
  }
}

std::string MergedValue(ModelOperator kind, std::string_view key,
                        const std::optional<std::string>& value, std::string_view operand) {
  switch (kind) {
    case ModelOperator::kCounter:
      return WrappingSum(value.value_or("0"), std::string(operand));
    case ModelOperator::kAppend:
      return (value ? *value + std::string(kAppendSeparator) : "").append(operand);
    default:
      return DigestOf(key, value.has_value(), value.value_or(""), operand);
  }
}

}  // namespace siftdb::test
