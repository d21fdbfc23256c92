// Guesses what a mistyped name was meant to be.

#ifndef SIFTDB_TOOLS_IO_TEXT_NEAREST_H_
#define SIFTDB_TOOLS_IO_TEXT_NEAREST_H_

#include <span>
#include <string>

namespace siftdb::tools {

// `; did you mean "NAME"?` for the nearest of `names`, to end a message, or nothing if none is
// near.
std::string SuggestNearest(const std::string& typed, std::span<const std::string> names);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_TEXT_NEAREST_H_
