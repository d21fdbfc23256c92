// Measures text as a terminal shows it, and breaks it into lines.

#ifndef SIFTDB_TOOLS_IO_TEXT_WRAP_H_
#define SIFTDB_TOOLS_IO_TEXT_WRAP_H_

#include <string>
#include <string_view>
#include <vector>

namespace siftdb::tools {

// As the user's locale has it; in another than UTF-8, the bytes.
size_t DisplayWidth(std::string_view text);

// At least one line. Breaks at spaces where it can, except in quoted text, whose spaces count.
std::vector<std::string> Wrap(std::string_view text, size_t width);

// Whether the byte is the second or a later one of a character in UTF-8.
inline bool ContinuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_TEXT_WRAP_H_
