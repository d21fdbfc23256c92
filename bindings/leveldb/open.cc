// The three calls that take a directory. Each checks first that it may touch it.

#include <leveldb/db.h>
#include <leveldb/env.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "bindings/leveldb/comparator.h"
#include "bindings/leveldb/database.h"
#include "bindings/leveldb/directory.h"
#include "bindings/leveldb/env.h"
#include "bindings/leveldb/options.h"
#include "bindings/leveldb/repair.h"
#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

leveldb::Status CheckPlace(const leveldb::Options& options, const std::string& directory) {
  const leveldb::Status env = CheckEnv(options.env, directory);
  return env.ok() ? CheckNotLevelDb(directory) : env;
}

// siftdb would create it. To LevelDB's programs it means a mistake, or a disk that is not mounted.
bool LacksParent(const std::string& directory) {
  const std::filesystem::path path = directory.substr(0, directory.find_last_not_of('/') + 1);
  return path.has_parent_path() && !leveldb::Env::Default()->FileExists(path.parent_path());
}

// For the calls that may create the database.
leveldb::Status CheckOpening(const leveldb::Options& options, const std::string& directory) {
  if (leveldb::Status order = CheckComparator(options.comparator); !order.ok()) return order;
  if (leveldb::Status place = CheckPlace(options, directory); !place.ok()) return place;
  return LacksParent(directory) ? FileError(directory, ENOENT) : leveldb::Status();
}

// In LevelDB's words where programs look for them.
leveldb::Status OpeningFailure(const absl::Status& failure, const std::string& directory) {
  const std::string message(failure.message());
  if (absl::IsAlreadyExists(failure))
    return leveldb::Status::InvalidArgument(directory, "exists (error_if_exists is true)");
  if (absl::IsUnavailable(failure))
    return leveldb::Status::IOError(absl::StrCat("lock ", directory, "/LOCK"), message);
  if (absl::IsFailedPrecondition(failure) && message.starts_with("there is no database"))
    return leveldb::Status::InvalidArgument(directory,
                                            "does not exist (create_if_missing is false)");
  return ToLevelDb(failure);
}

leveldb::Status OpenAt(const leveldb::Options& options, const std::string& directory,
                       leveldb::DB*& db) {
  if (leveldb::Status usable = CheckOpening(options, directory); !usable.ok()) return usable;
  absl::StatusOr<std::unique_ptr<DB>> opened = DB::Open(directory, MapOptions(options));
  if (!opened.ok()) return OpeningFailure(opened.status(), directory);
  db = NewAdapter(*std::move(opened), options.info_log);
  return {};
}

}  // namespace
}  // namespace siftdb::drop_in

namespace leveldb {

namespace drop_in = siftdb::drop_in;

Status DB::Open(const Options& options, const std::string& name, DB** dbptr) {
  *dbptr = nullptr;
  return drop_in::Guarded([&] { return drop_in::OpenAt(options, name, *dbptr); });
}

Status DestroyDB(const std::string& name, const Options& options) {
  return drop_in::Guarded([&] {
    const Status usable = drop_in::CheckPlace(options, name);
    return usable.ok() ? drop_in::ToLevelDb(siftdb::DB::Destroy(name)) : usable;
  });
}

Status RepairDB(const std::string& dbname, const Options& options) {
  return drop_in::Guarded([&] {
    const Status usable = drop_in::CheckOpening(options, dbname);
    return usable.ok() ? drop_in::Repair(dbname, options.info_log) : usable;
  });
}

}  // namespace leveldb
