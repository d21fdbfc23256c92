#include "tools/io/text/wrap.h"

#include <cwchar>

namespace siftdb::tools {
namespace {

// Removes the first character, and returns its width.
size_t TakeCharacter(std::string_view& text) {
  size_t size = 1;
  while (size < text.size() && ContinuesCharacter(text[size])) ++size;
  wchar_t wide = 0;
  std::mbstate_t state = {};
  const bool is_decoded = size > 1 && std::mbrtowc(&wide, text.data(), size, &state) == size;
  text.remove_prefix(size);
  return is_decoded && wcwidth(wide) >= 0 ? wcwidth(wide) : size;
}

}  // namespace

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += TakeCharacter(text);
  return width;
}

std::vector<std::string> Wrap(std::string_view text, size_t width) {
  const bool breaks_at_spaces = !text.starts_with('"');
  std::vector<std::string> lines;
  do {
    std::string_view rest = text;
    size_t size = 0;
    for (size_t used = 0; !rest.empty(); size = text.size() - rest.size()) {
      used += TakeCharacter(rest);
      if (used > width && size > 0) break;
    }
    const size_t space = text.substr(0, size + 1).rfind(' ');
    const bool at_space = breaks_at_spaces && size < text.size() && space != std::string::npos;
    lines.emplace_back(text.substr(0, at_space ? space : size));
    text.remove_prefix(at_space ? space + 1 : size);
  } while (!text.empty());
  return lines;
}

}  // namespace siftdb::tools
