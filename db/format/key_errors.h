// How an error names a key or a family: in quotes, escaped and cut short.

#ifndef SIFTDB_DB_FORMAT_KEY_ERRORS_H_
#define SIFTDB_DB_FORMAT_KEY_ERRORS_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace siftdb::internal {

inline constexpr size_t kQuotedBytes = 100;

std::string Quoted(std::string_view bytes);

// `cause`, with the key that it is about, and the family unless that is empty. OK stays OK.
absl::Status AboutKey(const absl::Status& cause, std::string_view key, std::string_view family);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_KEY_ERRORS_H_
