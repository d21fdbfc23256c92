#include "tools/text/escape.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace siftdb::tools {
namespace {

struct CodePointRange {
  char32_t first;
  char32_t last;
};

constexpr CodePointRange kUnprintable[] = {
    {0x7f, 0x9f},            // controls
    {0x2028, 0x202e},        // line separators, and overrides of the text's direction
    {0x2066, 0x2069},        // more of those
    {0xd800, 0xdfff},        // surrogates, which UTF-8 forbids
    {0xfeff, 0xfeff},        // the byte order mark, which is invisible
    {0x110000, 0xffffffff},  // past the end of Unicode
};

// The size of the character that `bytes` starts with, or 0 if its first byte needs an escape.
size_t PrintableSize(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes.front());
  if (lead < 0x7f) return lead >= ' ' && lead != '\\' ? 1 : 0;

  const size_t size = std::countl_one(lead);
  if (size < 2 || size > 4 || size > bytes.size()) return 0;
  char32_t code_point = lead & (0x7f >> size);
  for (const char byte : bytes.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code_point = code_point << 6 | (byte & 0x3f);
  }
  // Only the shortest spelling of a character is valid.
  constexpr char32_t kSmallestOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
  if (code_point < kSmallestOfSize[size]) return 0;
  const auto holds = [&](CodePointRange range) {
    return range.first <= code_point && code_point <= range.last;
  };
  return std::ranges::any_of(kUnprintable, holds) ? 0 : size;
}

// Removes and returns the longest start of `bytes` that needs no escape.
std::string_view TakePrintable(std::string_view& bytes) {
  const std::string_view all = bytes;
  while (!bytes.empty()) {
    const size_t size = PrintableSize(bytes);
    if (size == 0) break;
    bytes.remove_prefix(size);
  }
  return all.substr(0, all.size() - bytes.size());
}

std::string EscapeFor(char byte) {
  switch (byte) {
    case '\\':
      return "\\\\";
    case '\t':
      return "\\t";
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    default:
      return absl::StrCat("\\x", absl::Hex(static_cast<uint8_t>(byte), absl::kZeroPad2));
  }
}

}  // namespace

void AppendEscaped(std::string_view bytes, std::string& out) {
  while (!bytes.empty()) {
    out += TakePrintable(bytes);
    if (bytes.empty()) break;
    out += EscapeFor(bytes.front());
    bytes.remove_prefix(1);
  }
}

std::string Escaped(std::string_view bytes) {
  std::string text;
  AppendEscaped(bytes, text);
  return text;
}

std::string Quoted(std::string_view bytes) { return absl::StrCat("\"", Escaped(bytes), "\""); }

}  // namespace siftdb::tools
