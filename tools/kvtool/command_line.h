// Turns kvtool's arguments into a run of one command, or into help.

#ifndef SIFTDB_TOOLS_KVTOOL_COMMAND_LINE_H_
#define SIFTDB_TOOLS_KVTOOL_COMMAND_LINE_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "tools/text/output.h"

namespace siftdb::tools {

// `arguments` are those after the program's name. A usage error is `InvalidArgument`.
absl::Status RunCommandLine(std::span<const std::string> arguments, Output& out);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_COMMAND_LINE_H_
