#include "tools/kvtool/database_operand.h"

#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/files/recognise.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/nearest.h"
#include "tools/kvtool/options.h"

namespace siftdb::tools {

absl::StatusOr<std::string> ParseFamilyName(const std::string& text) {
  if (!text.empty() && text.size() <= kMaxFamilyNameBytes) return text;
  return absl::InvalidArgumentError(absl::StrCat("a name of 1 to ", kMaxFamilyNameBytes, " bytes"));
}

absl::Status NoSuchFamily(const std::string& path, const std::string& name,
                          const std::vector<std::string>& families) {
  return absl::FailedPreconditionError(absl::StrCat(
      path, " has no family ", Excerpt(name), " (kvtool family create makes one); it has ",
      Excerpts(families), SuggestNearest(name, families)));
}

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
  if (if_missing == IfMissing::kFail) return options;
  if (family() == kDefaultFamily) return Options();
  return absl::FailedPreconditionError(
      absl::StrCat(path_, " has no family ", Excerpt(family()),
                   ", and is no database yet; kvtool family create makes both"));
}

absl::StatusOr<OpenDatabase> DatabaseOperand::OpenReadOnly() const {
  SIFTDB_RETURN_IF_ERROR(StoredOptions(IfMissing::kFail).status());
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<DB> db, DB::Open(path_, {.read_only = true}));
  SIFTDB_ASSIGN_OR_RETURN(const Family named, FindFamily(*db, family()));
  return OpenDatabase{std::move(db), named};
}

absl::Status DatabaseOperand::Change(IfMissing if_missing,
                                     absl::FunctionRef<absl::Status(DB&)> change) const {
  SIFTDB_ASSIGN_OR_RETURN(const Options options, StoredOptions(if_missing));
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(path_, options));
  SIFTDB_RETURN_IF_ERROR(change(*db));
  // A full disk keeps `Close` from sealing the logs, which the next writer does instead.
  absl::Status closed = db->Close();
  return absl::IsResourceExhausted(closed) ? absl::OkStatus() : closed;
}

absl::Status DatabaseOperand::Change(IfMissing if_missing,
                                     absl::FunctionRef<absl::Status(DB&, Family&)> change) const {
  return Change(if_missing, [&](DB& db) {
    SIFTDB_ASSIGN_OR_RETURN(Family named, FindFamily(db, family()));
    return change(db, named);
  });
}

absl::StatusOr<Family> DatabaseOperand::FindFamily(DB& db, const std::string& name) const {
  absl::StatusOr<Family> found = db.OpenFamily(name);
  if (!absl::IsFailedPrecondition(found.status())) return found;
  return NoSuchFamily(path_, name, db.ListFamilies());
}

absl::Status DatabaseOperand::NoSuchKey(const std::string& key) const {
  return absl::NotFoundError(absl::StrCat("no key ", Excerpt(key), " in ", path_));
}

}  // namespace siftdb::tools
