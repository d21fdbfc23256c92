// Bytes as pairs of hexadecimal digits.

#ifndef SIFTDB_TOOLS_IO_TEXT_HEX_H_
#define SIFTDB_TOOLS_IO_TEXT_HEX_H_

#include <string>
#include <string_view>

namespace siftdb::tools {

// In lower case.
std::string ToHex(std::string_view bytes);

// Takes either case, with or without a leading "0x". False for anything else.
[[nodiscard]] bool FromHex(std::string_view digits, std::string& bytes);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_TEXT_HEX_H_
