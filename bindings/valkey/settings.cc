#include "bindings/valkey/settings.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "siftdb/merge_operator.h"

namespace siftdb::valkey {
namespace {

struct KnownSetting {
  std::string_view name;
  uint32_t Settings::*field;
  uint32_t most;
  uint32_t least = 1;
};

constexpr KnownSetting kKnownSettings[] = {
    {"write-buffer-mb", &Settings::write_buffer_mb, 4096},
    {"cache-mb", &Settings::cache_mb, 1 << 20},
    {"filter-bits", &Settings::filter_bits, 64},
    {"delay-replies", &Settings::delay_replies, 1, 0},
};

}  // namespace

absl::StatusOr<Settings> Settings::Parse(std::span<const std::string_view> arguments) {
  Settings settings;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    const std::string name = absl::AsciiStrToLower(std::string(arguments[i]));
    const auto* const known = std::ranges::find(kKnownSettings, name, &KnownSetting::name);
    if (known == std::end(kKnownSettings)) {
      return absl::InvalidArgumentError(
          absl::StrCat("unknown setting '", name,
                       "'; there are write-buffer-mb, cache-mb, filter-bits and delay-replies"));
    }
    uint32_t& value = settings.*known->field;
    if (i + 1 == arguments.size() || !absl::SimpleAtoi(std::string(arguments[i + 1]), &value) ||
        value < known->least || value > known->most) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " needs a whole number from ", known->least, " to ", known->most));
    }
  }
  return settings;
}

Options Settings::ToOptions() const {
  return {.write_buffer_size = size_t{write_buffer_mb} << 20,
          .block_cache_size = size_t{cache_mb} << 20,
          .filter_bits_per_key = static_cast<double>(filter_bits),
          .merge_operator = CounterOperator()};
}

}  // namespace siftdb::valkey
