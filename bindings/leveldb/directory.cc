#include "bindings/leveldb/directory.h"

#include <fnmatch.h>
#include <leveldb/env.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace siftdb::drop_in {
namespace {

bool MatchesAny(const std::string& name, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(patterns, [&](const char* pattern) {
    return fnmatch(pattern, name.c_str(), FNM_EXTMATCH) == 0;
  });
}

// Any one of these counts, since a database that has lost its `CURRENT` still holds data.
bool IsLevelDbFile(const std::string& name) {
  return MatchesAny(
      name, {"CURRENT", "MANIFEST-+([0-9])", "[0-9][0-9][0-9][0-9][0-9]+([0-9]).@(log|ldb|sst)"});
}

std::string QuotedForShell(const std::string& path) {
  if (MatchesAny(path, {"+([[:alnum:]_./-])"})) return path;
  return absl::StrCat("'", absl::StrReplaceAll(path, {{"'", "'\\''"}}), "'");
}

}  // namespace

bool IsSiftdbFile(const std::string& name) {
  return MatchesAny(name,
                    {"MANIFEST?(.siftdb-tmp)", "LOCK",
                     "[0-9][0-9][0-9][0-9][0-9]+([0-9])-????????.@(sst|wal|edits|reserve|blob)"});
}

leveldb::Status CheckNotLevelDb(const std::string& directory) {
  std::vector<std::string> names;
  const leveldb::Status listed = leveldb::Env::Default()->GetChildren(directory, &names);
  if (!listed.ok()) return listed.IsNotFound() ? leveldb::Status() : listed;
  const auto found = std::ranges::find_if(names, IsLevelDbFile);
  if (found == names.end()) return {};
  if (std::ranges::count(names, "MANIFEST") > 0) {
    return leveldb::Status::NotSupported(absl::StrCat(
        directory, " holds a siftdb database, and ", *found,
        " of another that LevelDB has started beside it. Move CURRENT, MANIFEST-* and the .log and "
        ".ldb files with no dash in their names elsewhere; `kvtool import` reads them there"));
  }
  const std::string source = directory.substr(0, directory.find_last_not_of('/') + 1);
  return leveldb::Status::NotSupported(
      absl::StrCat(directory, " was written by LevelDB (it holds ", *found,
                   "), and is left as it is. Run `kvtool import ", QuotedForShell(source), " ",
                   QuotedForShell(source + ".siftdb"), "`, and put the result in its place"));
}

}  // namespace siftdb::drop_in
