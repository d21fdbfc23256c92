// The members of one JSON object, each as it was written. nlohmann's document would round long
// numbers and overflow the stack on deep nesting, so this listens to its parser instead.

#ifndef SIFTDB_TOOLS_IO_RECORDS_JSON_OBJECT_H_
#define SIFTDB_TOOLS_IO_RECORDS_JSON_OBJECT_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace siftdb::tools {

struct JsonMember {
  std::string name;
  std::string_view source = {};            // of the value; in the text that was parsed
  std::optional<std::string> string = {};  // if the value is one
  std::optional<std::string> base64 = {};  // if the value is {"base64": "..."}
};

// An error says what is wrong, but not in which line. `members` then has those that were begun.
absl::Status ParseJsonObject(std::string_view text, std::vector<JsonMember>& members);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_JSON_OBJECT_H_
