// Shows any bytes as one line of text that is safe to send to a terminal.
//
// Printable UTF-8 stands for itself. The rest becomes \\, \t, \n, \r or \xNN, so different bytes
// never give the same text, and bash's `printf %b` turns it back.

#ifndef SIFTDB_TOOLS_IO_TEXT_ESCAPE_H_
#define SIFTDB_TOOLS_IO_TEXT_ESCAPE_H_

#include <span>
#include <string>
#include <string_view>

namespace siftdb::tools {

enum class TextKind {
  kPlain,  // printable characters, tabs and line ends
  kWithControls,
  kNotUtf8,
};

TextKind Classify(std::string_view bytes);

void AppendEscaped(std::string_view bytes, std::string& out);

std::string Escaped(std::string_view bytes);

// In double quotes, so that an empty key or a trailing space shows.
std::string Quoted(std::string_view bytes);

// The start of `bytes` in double quotes, for a message. It is escaped when that is printed.
std::string Excerpt(std::string_view bytes);
// Those of the first names, with commas between them.
std::string Excerpts(std::span<const std::string> names);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_TEXT_ESCAPE_H_
