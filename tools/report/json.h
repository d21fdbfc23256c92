// The JSON spellings of text and of bytes. Both are safe to send to a terminal.

#ifndef SIFTDB_TOOLS_REPORT_JSON_H_
#define SIFTDB_TOOLS_REPORT_JSON_H_

#include <string>
#include <string_view>

namespace siftdb::tools {

// The only member of an object that stands for bytes.
inline constexpr char kBase64Member[] = "base64";

// For names and messages. What is not UTF-8 becomes U+FFFD.
std::string JsonText(std::string_view text);

// For keys and values: a string if they are UTF-8, and otherwise {"base64": "..."}.
std::string JsonBytes(std::string_view bytes);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_JSON_H_
