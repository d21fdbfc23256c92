// The operands that many commands share: a database, and a table file.

#ifndef SIFTDB_TOOLS_KVTOOL_OPERANDS_H_
#define SIFTDB_TOOLS_KVTOOL_OPERANDS_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "siftdb/db.h"
#include "table/table.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

class DatabaseOperand {
 public:
  enum class IfMissing { kFail, kCreate };

  explicit DatabaseOperand(std::string path = "") : path_(std::move(path)) {}

  Operand Describe() { return {"DB", "The database's directory", &path_}; }

  // Never creates or changes a file, and works beside a writer.
  absl::StatusOr<std::unique_ptr<DB>> OpenReadOnly() const;

  // Opens the database with its stored settings, runs `change` and closes. OK means durable.
  absl::Status Change(IfMissing if_missing, absl::FunctionRef<absl::Status(DB&)> change) const;

 private:
  std::string path_;
};

class TableOperand {
 public:
  Operand Describe() { return {"TABLE", "A .sst file, in its database or away from it", &path_}; }

  // `DataLoss` only for a file that is there.
  absl::StatusOr<std::unique_ptr<internal::Table>> Open() const;

 private:
  std::string path_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_OPERANDS_H_
