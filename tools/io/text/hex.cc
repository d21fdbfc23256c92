#include "tools/io/text/hex.h"

#include <array>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "db/api/admin.h"

namespace siftdb::tools {
namespace {

constexpr uint8_t kNoDigit = 0xff;

constexpr std::array<uint8_t, 256> kDigitValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (uint8_t value = 0; value < 16; ++value) {
    values["0123456789abcdef"[value]] = value;
    values["0123456789ABCDEF"[value]] = value;
  }
  return values;
}();

}  // namespace

std::string ToHex(std::string_view bytes) { return absl::BytesToHexString(admin::ToAbsl(bytes)); }

// Debian 12's Abseil decodes without checking.
bool FromHex(std::string_view digits, std::string& bytes) {
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  if (digits.size() % 2 != 0) return false;
  bytes.resize(digits.size() / 2);
  const char* digit = digits.data();
  uint8_t seen = 0;
  for (char& byte : bytes) {
    const uint8_t high = kDigitValues[static_cast<uint8_t>(*digit++)];
    const uint8_t low = kDigitValues[static_cast<uint8_t>(*digit++)];
    seen |= high | low;
    byte = static_cast<char>(high << 4 | low);
  }
  return seen != kNoDigit;
}

}  // namespace siftdb::tools
