// The keys that a command works on: a file of them, standard input, or a database.

#ifndef SIFTDB_TOOLS_KVTOOL_KEYS_OPERAND_H_
#define SIFTDB_TOOLS_KVTOOL_KEYS_OPERAND_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "siftdb/filter.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/layout_options.h"
#include "tools/report/cell.h"

namespace siftdb::tools {

class KeysOperand {
 public:
  Operand Describe() {
    return source_.Describe("KEYS",
                            "A file of keys, one a line; - for standard input; or a database");
  }
  // `options`, and those for a file after them.
  std::vector<Option> After(std::vector<Option> options) {
    return layout_.ForKeysAfter(std::move(options));
  }
  Option FamilyOption() { return source_.FamilyOption(); }

  const std::string& path() const { return source_.path(); }

  // Until `visit` fails. `activity` is for a progress bar, and may be null for none.
  absl::Status ForEach(Spelling spelling, const char* activity, Output& out,
                       absl::FunctionRef<absl::Status(std::string_view key)> visit) const;

  // Each key once, in eight bytes.
  absl::StatusOr<std::vector<FilterKey>> ReadDistinct(Spelling spelling, Output& out) const;

 private:
  DatabaseOperand source_;
  LayoutOptions layout_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_KEYS_OPERAND_H_
