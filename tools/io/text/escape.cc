#include "tools/io/text/escape.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace siftdb::tools {
namespace {

struct CodePointRange {
  char32_t first;
  char32_t last;
};

constexpr CodePointRange kUnprintable[] = {
    {0, 0x1f},         // controls
    {0x7f, 0x9f},      // more of those
    {0x2028, 0x202e},  // line separators, and overrides of the text's direction
    {0x2066, 0x2069},  // more of those
    {0xfeff, 0xfeff},  // the byte order mark, which is invisible
    {0xfffe, 0xffff},  // no characters, and so refused by XML
};

struct Character {
  size_t size = 0;  // 0 for bytes that are not UTF-8
  char32_t code_point = 0;

  bool is_printable() const {
    return size > 0 && std::ranges::none_of(kUnprintable, [&](CodePointRange range) {
             return range.first <= code_point && code_point <= range.last;
           });
  }
};

Character FirstCharacter(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes.front());
  if (lead < 0x80) return {1, lead};

  const size_t size = std::countl_one(lead);
  if (size < 2 || size > 4 || size > bytes.size()) return {};
  char32_t code_point = lead & (0x7f >> size);
  for (const char byte : bytes.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return {};
    code_point = code_point << 6 | (byte & 0x3f);
  }
  // Only the shortest spelling of a character is valid, and none of a surrogate.
  constexpr char32_t kSmallestOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = 0xd800 <= code_point && code_point <= 0xdfff;
  if (code_point < kSmallestOfSize[size] || code_point > 0x10ffff || is_surrogate) return {};
  return {size, code_point};
}

bool IsPrintableAscii(char byte) { return ' ' <= byte && byte <= '~'; }

// The size of the character that `bytes` starts with, or 0 if its first byte needs an escape.
size_t PrintableSize(std::string_view bytes) {
  if (IsPrintableAscii(bytes.front())) return bytes.front() == '\\' ? 0 : 1;
  const Character first = FirstCharacter(bytes);
  return first.is_printable() ? first.size : 0;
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

TextKind Classify(std::string_view bytes) {
  TextKind kind = TextKind::kPlain;
  for (size_t at = 0; at < bytes.size();) {
    const char byte = bytes[at];
    if (IsPrintableAscii(byte) || byte == '\t' || byte == '\n' || byte == '\r') {
      ++at;
      continue;
    }
    const Character next = FirstCharacter(bytes.substr(at));
    if (next.size == 0) return TextKind::kNotUtf8;
    if (!next.is_printable()) kind = TextKind::kWithControls;
    at += next.size;
  }
  return kind;
}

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

std::string Excerpt(std::string_view bytes) {
  constexpr size_t kMaxBytes = 60;
  return absl::StrCat("\"", std::string(bytes.substr(0, kMaxBytes)),
                      bytes.size() > kMaxBytes ? "\"..." : "\"");
}

std::string Excerpts(std::span<const std::string> names) {
  constexpr size_t kMaxListed = 40;
  const auto append = [](std::string* out, const std::string& name) { *out += Excerpt(name); };
  return absl::StrJoin(names.first(std::min(names.size(), kMaxListed)), ", ", append) +
         (names.size() > kMaxListed ? ", ..." : "");
}

}  // namespace siftdb::tools
