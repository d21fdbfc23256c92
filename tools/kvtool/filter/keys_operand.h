// The keys that a filter command works on: a file of them, standard input, or a database.

#ifndef SIFTDB_TOOLS_KVTOOL_FILTER_KEYS_OPERAND_H_
#define SIFTDB_TOOLS_KVTOOL_FILTER_KEYS_OPERAND_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "siftdb/filter.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

class KeysOperand {
 public:
  Operand Describe() {
    return {"KEYS", "A file of keys, one a line; - for standard input; or a database", &path_};
  }

  const std::string& path() const { return path_; }
  bool is_database() const;

  // Until `visit` returns false.
  absl::Status ForEach(absl::FunctionRef<bool(std::string_view key)> visit) const;

  // Each key once, in eight bytes.
  absl::StatusOr<std::vector<FilterKey>> ReadDistinct() const;

 private:
  std::string path_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_FILTER_KEYS_OPERAND_H_
