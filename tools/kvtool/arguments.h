// Hands a command its operands and options, byte for byte. `getopt_long` never rewrites an
// argument, as parsers do that take brackets for the marks of a list.

#ifndef SIFTDB_TOOLS_KVTOOL_ARGUMENTS_H_
#define SIFTDB_TOOLS_KVTOOL_ARGUMENTS_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

// `arguments` are those after the command's name. It uses getopt's globals.
absl::Status ParseArguments(const Usage& usage, std::span<const std::string> arguments);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_ARGUMENTS_H_
