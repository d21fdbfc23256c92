#include "bindings/leveldb/repair.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "bindings/leveldb/directory.h"
#include "bindings/leveldb/status.h"
#include "siftdb/db.h"

namespace siftdb::drop_in {
namespace {

namespace fs = std::filesystem;

constexpr char kReportName[] = "repair.txt";

absl::Status ReadEverything(DB& db) {
  for (const std::string& name : db.ListFamilies()) {
    absl::StatusOr<Family> family = db.OpenFamily(name);
    if (!family.ok()) return family.status();
    absl::Status read = family->Scan({.fill_cache = false}, [](auto, auto) { return true; });
    if (!read.ok()) return read;
  }
  return absl::OkStatus();
}

// The one that came with this library, or else whichever is on the `PATH`.
std::string FindKvtool() {
  Dl_info library{};
  if (dladdr(kReportName, &library) == 0) return "kvtool";
  const fs::path home = fs::weakly_canonical(library.dli_fname).parent_path();
  for (const char* folder : {SIFTDB_INSTALLED_PROGRAMS, SIFTDB_BUILT_PROGRAMS}) {
    const fs::path program = home / folder / "kvtool";
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return "kvtool";
}

struct KvtoolRun {
  int spawn_error = 0;
  int exit_status = -1;  // a program that ignores SIGCHLD never learns it
};

KvtoolRun RunKvtool(std::vector<std::string> words, const fs::path& report) {
  words.insert(words.begin(), FindKvtool());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, report.c_str(), O_WRONLY | O_CREAT,
                                   0644);
  posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  KvtoolRun run{posix_spawnp(&child, arguments[0], &streams, nullptr, arguments.data(), environ)};
  posix_spawn_file_actions_destroy(&streams);
  if (int status = 0; run.spawn_error == 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) > 0 &&
                      WIFEXITED(status))
    run.exit_status = WEXITSTATUS(status);
  return run;
}

// Compactions need parts of a value file that no read touches.
bool HasDamageOutOfSight(const DB& db, const std::string& directory, leveldb::Logger* log) {
  if (db.GetStats().value_files == 0) return false;
  const int status = RunKvtool({"verify", "--", directory}, "/dev/null").exit_status;
  if (status != 0 && status != 1)
    leveldb::Log(log, "Every value can be read, but kvtool verify gave no answer");
  return status == 1;
}

// Whether `target` appears is what counts, as kvtool also fails when it has saved only a part.
leveldb::Status Salvage(const fs::path& source, const fs::path& target, const fs::path& report) {
  if (const int failure = RunKvtool({"repair", source, "--out", target}, report).spawn_error) {
    return leveldb::Status::NotSupported(
        absl::StrCat(source.native(), " is damaged, and repairing it needs kvtool"),
        std::generic_category().message(failure));
  }
  if (fs::exists(target)) return {};
  std::string reason;
  leveldb::ReadFileToString(leveldb::Env::Default(), report, &reason);
  return leveldb::Status::IOError(absl::StrCat("cannot repair ", source.native()), reason);
}

leveldb::Status SyncDirectory(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int failure = descriptor >= 0 && TEMP_FAILURE_RETRY(fsync(descriptor)) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  return failure == 0 ? leveldb::Status() : FileError(path, failure);
}

// A repair by root must not lock the owner out. Nobody else can give files away, or needs to.
void CopyOwner(const fs::path& from, const fs::path& to) {
  struct stat old = {};
  if (stat(from.c_str(), &old) != 0) return;
  for (const fs::path& file : fs::directory_iterator(to))
    std::ignore = lchown(file.c_str(), old.st_uid, old.st_gid);
  std::ignore = lchown(to.c_str(), old.st_uid, old.st_gid);
}

// Afterwards `spare` is the old directory. Files that the program keeps there return from it.
leveldb::Status Exchange(const fs::path& home, const fs::path& spare) {
  CopyOwner(home, spare);
  fs::permissions(spare, fs::status(home).permissions());
  if (renameat2(AT_FDCWD, spare.c_str(), AT_FDCWD, home.c_str(), RENAME_EXCHANGE) != 0)
    return FileError(absl::StrCat("exchanging ", home.native(), " for ", spare.native()), errno);
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(spare), {})) {
    if (!IsSiftdbFile(path.filename())) fs::rename(path, home / path.filename());
  }
  return SyncDirectory(home.parent_path());
}

fs::path UnusedLostFolder(const fs::path& home) {
  fs::path folder = home / "lost";
  for (int number = 2; fs::exists(folder); ++number) folder = home / absl::StrCat("lost-", number);
  return folder;
}

leveldb::Status Replace(const fs::path& home, leveldb::Logger* log) {
  // The writer's lock, which a database that does not open has no other way to take.
  const fs::path lock_path = home / "LOCK";
  const int lock = open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
  if (lock < 0) return FileError(lock_path, errno);
  const absl::Cleanup unlock = [lock] { close(lock); };
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) return FileError(lock_path, errno);

  // Not named as a temporary one is, since for a moment it has the only copy of the old directory.
  std::string scratch = home.native() + ".repair-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) return FileError(scratch, errno);
  const fs::path spare = fs::path(scratch) / "database";
  const fs::path report = fs::path(scratch) / kReportName;
  if (leveldb::Status saved = Salvage(home, spare, report); !saved.ok()) {
    fs::remove_all(scratch);
    return saved;
  }
  if (leveldb::Status exchanged = Exchange(home, spare); !exchanged.ok()) return exchanged;

  const fs::path lost = UnusedLostFolder(home);
  fs::rename(spare, lost);
  fs::rename(report, lost / kReportName);
  fs::remove(scratch);
  leveldb::Log(log, "Repaired; %s lists what was lost", (lost / kReportName).c_str());
  return SyncDirectory(home);
}

}  // namespace

leveldb::Status Repair(const std::string& directory, leveldb::Logger* log) {
  absl::StatusOr<std::unique_ptr<DB>> db = DB::Open(directory);
  const absl::Status health = db.ok() ? ReadEverything(**db) : db.status();
  const bool is_damaged =
      health.ok() ? HasDamageOutOfSight(**db, directory, log) : absl::IsDataLoss(health);
  if (!is_damaged) return ToLevelDb(health);
  if (db.ok()) db->reset();
  return Replace(fs::canonical(directory), log);
}

}  // namespace siftdb::drop_in
