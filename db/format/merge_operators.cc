#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "db/format/settings.h"
#include "siftdb/merge_operator.h"
#include "util/base/status.h"

namespace siftdb {
namespace {

constexpr std::string_view kCounterName = "siftdb.counter";
// Followed by the separator.
constexpr std::string_view kAppendName = "siftdb.append:";

class Counter final : public MergeOperator {
 public:
  std::string_view name() const override { return kCounterName; }

  absl::Status Apply(std::string_view, std::string_view operand, bool exists,
                     std::string& value) const override {
    if (!exists) value.push_back('0');
    if (Combine(value, operand)) return absl::OkStatus();
    return NotANumber(Parse(value).has_value() ? operand : value);
  }

  absl::Status Check(std::string_view operand) const override {
    return Parse(operand).has_value() ? absl::OkStatus() : NotANumber(operand);
  }

  bool Combine(std::string& earlier, std::string_view later) const override {
    const std::optional<uint64_t> a = Parse(earlier);
    const std::optional<uint64_t> b = Parse(later);
    if (!a.has_value() || !b.has_value()) return false;
    earlier = absl::StrCat(static_cast<int64_t>(*a + *b));
    return true;
  }

 private:
  // Unsigned, so that sums wrap.
  static std::optional<uint64_t> Parse(std::string_view text) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return number;
  }

  static absl::Status NotANumber(std::string_view text) {
    return absl::InvalidArgumentError(
        absl::StrCat("the counter operator needs a 64-bit decimal number, not \"",
                     absl::CHexEscape(internal::ToAbsl(text.substr(0, 40))), "\""));
  }
};

class Append final : public MergeOperator {
 public:
  explicit Append(std::string_view separator) : name_(std::string(kAppendName).append(separator)) {}

  std::string_view name() const override { return name_; }

  absl::Status Apply(std::string_view, std::string_view operand, bool exists,
                     std::string& value) const override {
    value.append(exists ? separator() : "").append(operand);
    return absl::OkStatus();
  }

  bool Combine(std::string& earlier, std::string_view later) const override {
    earlier.append(separator()).append(later);
    return true;
  }

 private:
  std::string_view separator() const { return name().substr(kAppendName.size()); }

  const std::string name_;
};

}  // namespace

std::shared_ptr<const MergeOperator> CounterOperator() { return std::make_shared<Counter>(); }

std::shared_ptr<const MergeOperator> AppendOperator(std::string_view separator) {
  return std::make_shared<Append>(separator);
}

std::shared_ptr<const MergeOperator> internal::BuiltInOperator(std::string_view name) {
  if (name.starts_with(kAppendName)) return AppendOperator(name.substr(kAppendName.size()));
  return name == kCounterName ? CounterOperator() : nullptr;
}

}  // namespace siftdb
