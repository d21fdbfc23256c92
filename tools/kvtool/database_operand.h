// The database that a command works on, and the column family in it.

#ifndef SIFTDB_TOOLS_KVTOOL_DATABASE_OPERAND_H_
#define SIFTDB_TOOLS_KVTOOL_DATABASE_OPERAND_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "siftdb/db.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

struct OpenDatabase {
  std::unique_ptr<DB> db;
  Family family;
};

absl::StatusOr<std::string> ParseFamilyName(const std::string& text);

// Says that `name` is not among the families of the database at `path`, and suggests the nearest.
absl::Status NoSuchFamily(const std::string& path, const std::string& name,
                          const std::vector<std::string>& families);

class DatabaseOperand {
 public:
  enum class IfMissing { kFail, kCreate };

  Operand Describe(std::string name = "DB", std::string help = "The database's directory") {
    return {std::move(name), std::move(help), &path_};
  }
  Option FamilyOption();

  const std::string& path() const { return path_; }
  bool names_family() const { return family_.has_value(); }
  std::string family() const { return family_.value_or(std::string(kDefaultFamily)); }

  // From the manifest alone. Errors say what is at the path instead.
  absl::StatusOr<Options> StoredOptions(IfMissing if_missing) const;

  // Never creates or changes a file, and works beside a writer.
  absl::StatusOr<OpenDatabase> OpenReadOnly() const;

  // Opens it with its stored settings, runs `change`, which must sync its writes, and closes.
  absl::Status Change(IfMissing if_missing, absl::FunctionRef<absl::Status(DB&)> change) const;
  absl::Status Change(IfMissing if_missing,
                      absl::FunctionRef<absl::Status(DB&, Family&)> change) const;

  absl::StatusOr<Family> FindFamily(DB& db, const std::string& name) const;
  absl::Status NoSuchKey(const std::string& key) const;

 private:
  std::string path_;
  std::optional<std::string> family_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_DATABASE_OPERAND_H_
