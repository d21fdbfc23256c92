// The patterns of the server's `MATCH`: `*`, `?`, `[abc]`, `[^a-c]`, and `\` to quote. `fnmatch`
// would stop at a zero byte, and follows the locale.

#ifndef SIFTDB_BINDINGS_VALKEY_COMMANDS_GLOB_H_
#define SIFTDB_BINDINGS_VALKEY_COMMANDS_GLOB_H_

#include <string_view>

namespace siftdb::valkey {

bool MatchesGlob(std::string_view pattern, std::string_view text);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_COMMANDS_GLOB_H_
