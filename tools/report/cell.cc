#include "tools/report/cell.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "siftdb/options.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/hex.h"
#include "tools/report/json.h"
#include "tools/report/units.h"

namespace siftdb::tools {
namespace {

Cell NumberCell(const std::string& exact, std::string human) {
  return {exact, exact, std::move(human), /*is_number=*/true};
}

}  // namespace

Cell Cell::Text(std::string_view text, Tint tint) {
  return {.json = JsonText(text), .exact = Escaped(text), .human = Escaped(text), .tint = tint};
}

Cell Cell::Key(std::optional<std::string_view> key, Spelling spelling) {
  if (!key.has_value()) return {};
  return spelling.hex ? Text(ToHex(*key)) : Cell{JsonBytes(*key), Quoted(*key), Quoted(*key)};
}

Cell Cell::YesOrNo(bool answer) {
  return answer ? Cell{"true", "yes", "yes"} : Cell{"false", "no", "no"};
}

Cell Cell::Ordinal(uint64_t number) {
  return NumberCell(absl::StrCat(number), absl::StrCat(number));
}

Cell Cell::Count(std::optional<uint64_t> count) {
  return count.has_value() ? NumberCell(absl::StrCat(*count), HumanCount(*count)) : Cell();
}

Cell Cell::Bytes(uint64_t bytes) { return NumberCell(absl::StrCat(bytes), HumanBytes(bytes)); }

Cell Cell::Time(std::chrono::nanoseconds duration) {
  return NumberCell(absl::StrCat(duration.count()), HumanTime(duration));
}

Cell Cell::TimeToLive(std::chrono::milliseconds life) {
  if (life == kForever) return {};
  return NumberCell(absl::StrCat(life.count()), absl::FormatDuration(absl::FromChrono(life)));
}

Cell Cell::Ratio(double amount, double whole) {
  if (whole == 0) return {};
  return NumberCell(absl::StrCat(amount / whole), absl::StrFormat("%.4g", amount / whole));
}

Cell Cell::Share(double amount, double whole) {
  return whole == 0 ? Cell() : NumberCell(absl::StrCat(amount / whole), Percent(amount / whole));
}

Cell Cell::BitsPerKey(uint64_t bytes, uint64_t keys) {
  return Ratio(8 * static_cast<double>(bytes), static_cast<double>(keys));
}

}  // namespace siftdb::tools
