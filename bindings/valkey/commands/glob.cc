#include "bindings/valkey/commands/glob.h"

#include <algorithm>
#include <optional>

namespace siftdb::valkey {
namespace {

bool TakeSymbol(std::string_view& pattern, char symbol) {
  if (!pattern.starts_with(symbol)) return false;
  pattern.remove_prefix(1);
  return true;
}

unsigned char TakeLiteral(std::string_view& pattern) {
  if (pattern.size() > 1) TakeSymbol(pattern, '\\');
  const unsigned char literal = pattern.front();
  pattern.remove_prefix(1);
  return literal;
}

// Takes the part of the pattern that stands for one byte, and says whether `byte` fits it.
bool TakeElement(std::string_view& pattern, unsigned char byte) {
  if (TakeSymbol(pattern, '?')) return true;
  if (!TakeSymbol(pattern, '[')) return TakeLiteral(pattern) == byte;
  const bool is_negated = TakeSymbol(pattern, '^');
  bool is_listed = false;
  while (!pattern.empty() && !TakeSymbol(pattern, ']')) {
    const unsigned char from = TakeLiteral(pattern);
    const bool is_range = pattern.size() > 1 && TakeSymbol(pattern, '-');
    const unsigned char to = is_range ? TakeLiteral(pattern) : from;
    is_listed |= std::min(from, to) <= byte && byte <= std::max(from, to);
  }
  return is_listed != is_negated;
}

}  // namespace

bool MatchesGlob(std::string_view pattern, std::string_view text) {
  // Only the latest star ever has to take more, so no pattern needs exponential time.
  std::optional<std::string_view> after_star;
  std::string_view untaken;
  while (!text.empty()) {
    if (TakeSymbol(pattern, '*')) {
      after_star = pattern;
      untaken = text;
    } else if (!pattern.empty() && TakeElement(pattern, text.front())) {
      text.remove_prefix(1);
    } else if (after_star.has_value()) {
      untaken.remove_prefix(1);
      pattern = *after_star;
      text = untaken;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace siftdb::valkey
