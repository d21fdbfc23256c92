#include "tools/kvtool/database_operand.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/files/recognise.h"
#include "tools/kvtool/options.h"
#include "tools/text/escape.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

absl::StatusOr<std::string> ParseFamilyName(const std::string& text) {
  if (!text.empty() && text.size() <= kMaxFamilyNameBytes) return text;
  return absl::InvalidArgumentError(absl::StrCat("a name of 1 to ", kMaxFamilyNameBytes, " bytes"));
}

}  // namespace

Option DatabaseOperand::FamilyOption() {
  return ValueOption("--family", "NAME", "The column family, if not the default one",
                     ParseFamilyName, &family_);
}

absl::StatusOr<Options> DatabaseOperand::StoredOptions(IfMissing if_missing) const {
  absl::StatusOr<Options> options = DB::StoredOptions(path_, {.create_if_missing = false});
  if (options.ok()) return options;
  SIFTDB_RETURN_IF_ERROR(RefuseOtherStores(path_));
  if (!absl::IsFailedPrecondition(options.status())) return options;
  std::error_code error;
  if (std::filesystem::exists(path_, error) && !std::filesystem::is_directory(path_, error)) {
    return absl::FailedPreconditionError(absl::StrCat(
        path_, " is a file, and a database is a directory; check the order of the operands"));
  }
  return if_missing == IfMissing::kCreate ? Options() : options;
}

absl::StatusOr<OpenDatabase> DatabaseOperand::OpenReadOnly() const {
  SIFTDB_RETURN_IF_ERROR(StoredOptions(IfMissing::kFail).status());
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<DB> db, DB::Open(path_, {.read_only = true}));
  SIFTDB_ASSIGN_OR_RETURN(const Family family, FindFamily(*db, IfMissing::kFail));
  return OpenDatabase{std::move(db), family};
}

absl::Status DatabaseOperand::Change(IfMissing if_missing,
                                     absl::FunctionRef<absl::Status(DB&, Family&)> change) const {
  SIFTDB_ASSIGN_OR_RETURN(const Options options, StoredOptions(if_missing));
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(path_, options));
  SIFTDB_ASSIGN_OR_RETURN(Family family, FindFamily(*db, if_missing));
  SIFTDB_RETURN_IF_ERROR(change(*db, family));
  return db->Close();
}

absl::StatusOr<Family> DatabaseOperand::FindFamily(DB& db, IfMissing if_missing) const {
  const std::vector<std::string> families = db.ListFamilies();
  if (std::ranges::count(families, family()) > 0) return db.OpenFamily(family());
  if (if_missing == IfMissing::kCreate) return db.CreateFamily(family());
  return NoSuchFamily(families);
}

absl::Status DatabaseOperand::NoSuchFamily(const std::vector<std::string>& families) const {
  const auto append = [](std::string* out, const std::string& name) { *out += Excerpt(name); };
  return absl::FailedPreconditionError(absl::StrCat(path_, " has no family ", Excerpt(family()),
                                                    "; it has ",
                                                    absl::StrJoin(families, ", ", append)));
}

absl::Status DatabaseOperand::NoSuchKey(const std::string& key) const {
  return absl::NotFoundError(absl::StrCat("no key ", Excerpt(key), " in ", path_));
}

}  // namespace siftdb::tools
