#include "tools/kvtool/options.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "siftdb/options.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/hex.h"

namespace siftdb::tools {
namespace {

// Up to here a double holds every whole number.
constexpr double kLargestExact = 0x1p53;

std::optional<double> NotNegative(absl::string_view text) {
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || !std::isfinite(number) || number < 0) return std::nullopt;
  return number;
}

// Takes a unit off the end of `text`, and returns its bytes.
double ConsumeByteUnit(absl::string_view& text) {
  double decimal = 1;
  double binary = 1;
  for (const std::string letter : {"k", "m", "g", "t"}) {
    decimal *= 1000;
    binary *= 1024;
    if (absl::ConsumeSuffix(&text, letter + "b")) return decimal;
    if (absl::ConsumeSuffix(&text, letter + "ib") || absl::ConsumeSuffix(&text, letter))
      return binary;
  }
  absl::ConsumeSuffix(&text, "b");
  return 1;
}

}  // namespace

absl::StatusOr<std::string> ParseAnything(const std::string& text) { return text; }

absl::StatusOr<std::string> ParseName(const std::string& text) {
  if (text.empty()) return absl::InvalidArgumentError("a name");
  return text;
}

absl::StatusOr<uint64_t> ParseCount(const std::string& text) {
  if (uint64_t count = 0; absl::SimpleAtoi(text, &count)) return count;
  const std::optional<double> number = NotNegative(text);
  // In much of the world 1.000 is a thousand.
  const bool has_exponent = text.find_first_of("eE") != std::string::npos;
  if (number && has_exponent && *number == std::floor(*number) && *number <= kLargestExact) {
    return static_cast<uint64_t>(*number);
  }
  return absl::InvalidArgumentError("a whole number such as 1000000 or 1e6");
}

absl::StatusOr<double> ParseNumber(const std::string& text) {
  if (const std::optional<double> number = NotNegative(text)) return *number;
  return absl::InvalidArgumentError("a number such as 10 or 7.5");
}

absl::StatusOr<double> ParseRate(const std::string& text) {
  absl::string_view digits = text;
  const double whole = absl::ConsumeSuffix(&digits, "%") ? 100 : 1;
  const std::optional<double> number = NotNegative(digits);
  if (number && *number > 0 && *number < whole) return *number / whole;
  return absl::InvalidArgumentError("a rate over 0 and under 1, such as 0.01 or 1%");
}

absl::StatusOr<uint64_t> ParseBytes(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  absl::string_view digits = lower;
  const double unit = ConsumeByteUnit(digits);
  const std::optional<double> number = NotNegative(digits);
  if (number && *number * unit <= kLargestExact)
    return static_cast<uint64_t>(std::llround(*number * unit));
  return absl::InvalidArgumentError("a size such as 4096, 1.5MB or 64MiB");
}

absl::StatusOr<std::chrono::milliseconds> ParseTimeToLive(const std::string& text) {
  if (text == "forever") return kForever;
  // Abseil knows no days.
  const bool in_days = text.ends_with('d') && NotNegative(text.substr(0, text.size() - 1));
  absl::Duration life;
  if (absl::ParseDuration(in_days ? text.substr(0, text.size() - 1) + "h" : text, &life)) {
    const auto milliseconds = absl::ToChronoMilliseconds(in_days ? 24 * life : life);
    if (milliseconds.count() > 0) return milliseconds;
  }
  return absl::InvalidArgumentError("a time with its unit, such as 500ms, 1h30m or 7d, or forever");
}

Option Flag(std::string names, std::string help, bool* target) {
  return {std::move(names), "", std::move(help), [target](const std::string& /*value*/) {
            *target = true;
            return absl::OkStatus();
          }};
}

Option JsonFlag(Spelling* spelling) { return Flag("--json", "Print JSON", &spelling->json); }

Option HexFlag(Spelling* spelling) {
  return Flag("--hex", "Keys and values are in hexadecimal, in and out", &spelling->hex);
}

Option RateOption(std::optional<double>* rate) {
  return ValueOption("--fpr,--rate", "P", "The false-positive rate, as 0.01 or 1%", ParseRate,
                     rate);
}

absl::StatusOr<std::string> BytesOf(const std::string& argument, Spelling spelling) {
  if (!spelling.hex) return argument;
  if (std::string bytes; FromHex(argument, bytes)) return bytes;
  return absl::InvalidArgumentError(Excerpt(argument) +
                                    " is not pairs of hexadecimal digits, as --hex promised");
}

Option Required(Option option) {
  option.required = true;
  return option;
}

}  // namespace siftdb::tools
