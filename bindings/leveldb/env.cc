#include "bindings/leveldb/env.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bindings/leveldb/env_files.h"
#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

// While a thread has one, the default `Env` opens nothing for it. It returns a file with no
// descriptor, and notes here what it was asked for and what it gave.
struct DryRun {
  static inline thread_local DryRun* current = nullptr;

  DryRun() { current = this; }
  DryRun(const DryRun&) = delete;
  DryRun& operator=(const DryRun&) = delete;
  ~DryRun() { current = nullptr; }

  std::string path;
  const void* file = nullptr;
};

class SystemEnv final : public leveldb::Env {
 public:
  using Status = leveldb::Status;

  Status NewSequentialFile(const std::string& path, leveldb::SequentialFile** file) override {
    return Open(path, O_RDONLY, NewSequentialReader, file);
  }
  Status NewRandomAccessFile(const std::string& path, leveldb::RandomAccessFile** file) override {
    return Open(path, O_RDONLY, NewRandomReader, file);
  }
  Status NewWritableFile(const std::string& path, leveldb::WritableFile** file) override {
    return Open(path, O_WRONLY | O_CREAT | O_TRUNC, NewWriter, file);
  }
  Status NewAppendableFile(const std::string& path, leveldb::WritableFile** file) override {
    return Open(path, O_WRONLY | O_CREAT | O_APPEND, NewWriter, file);
  }
  Status NewLogger(const std::string& path, leveldb::Logger** log) override {
    return Open(path, O_WRONLY | O_CREAT | O_APPEND, NewFileLogger, log);
  }

  bool FileExists(const std::string& path) override { return access(path.c_str(), F_OK) == 0; }

  Status GetChildren(const std::string& path, std::vector<std::string>* names) override {
    names->clear();
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(path.c_str()), closedir);
    if (listing == nullptr) return FileError(path, errno);
    while (const dirent* entry = readdir(listing.get())) names->emplace_back(entry->d_name);
    return {};
  }

  Status GetFileSize(const std::string& path, uint64_t* size_bytes) override {
    struct stat facts = {};
    Status outcome = Outcome(path, stat(path.c_str(), &facts));
    *size_bytes = facts.st_size;
    return outcome;
  }

  Status RemoveFile(const std::string& path) override {
    return Outcome(path, unlink(path.c_str()));
  }
  Status CreateDir(const std::string& path) override {
    return Outcome(path, mkdir(path.c_str(), 0755));
  }
  Status RemoveDir(const std::string& path) override { return Outcome(path, rmdir(path.c_str())); }
  Status RenameFile(const std::string& from, const std::string& to) override {
    return Outcome(from, std::rename(from.c_str(), to.c_str()));
  }

  // The lock belongs to the descriptor, so it also keeps out the rest of this process. It is of
  // both kinds, as LevelDB takes one and a siftdb database the other.
  Status LockFile(const std::string& path, leveldb::FileLock** lock) override {
    *lock = nullptr;
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kFileMode);
    if (descriptor < 0) return FileError(path, errno);
    std::unique_ptr<leveldb::FileLock> held(NewHeldLock(path, descriptor));
    struct flock whole_file = {};
    whole_file.l_type = F_WRLCK;
    int result = fcntl(descriptor, F_OFD_SETLK, &whole_file);
    if (result == 0) result = flock(descriptor, LOCK_EX | LOCK_NB);
    if (result == 0) *lock = held.release();
    return Outcome("lock " + path, result);
  }
  Status UnlockFile(leveldb::FileLock* lock) override {
    delete lock;
    return {};
  }

  // In order and one at a time, which is what LevelDB does though it does not promise it.
  void Schedule(void (*work)(void*), void* argument) override {
    const std::lock_guard lock(mutex_);
    if (queue_.empty()) std::thread(&SystemEnv::RunQueue, this).detach();
    queue_.emplace_back([=] { work(argument); });
  }
  void StartThread(void (*work)(void*), void* argument) override {
    std::thread(work, argument).detach();
  }

  Status GetTestDirectory(std::string* path) override {
    const char* const chosen = std::getenv("TEST_TMPDIR");
    *path = chosen != nullptr && *chosen != '\0' ? chosen
                                                 : absl::StrCat("/tmp/leveldbtest-", geteuid());
    return FileExists(*path) ? Status() : CreateDir(*path);
  }

  uint64_t NowMicros() override {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  }
  void SleepForMicroseconds(int micros) override {
    std::this_thread::sleep_for(std::chrono::microseconds(micros));
  }

 private:
  static constexpr mode_t kFileMode = 0644;

  static Status Outcome(const std::string& path, int result) {
    return result < 0 ? FileError(path, errno) : Status();
  }

  template <typename File>
  static Status Open(const std::string& path, int flags, File* (*make)(std::string, int),
                     File** file) {
    if (DryRun::current != nullptr) {
      DryRun::current->path = path;
      DryRun::current->file = *file = make(path, -1);
      return {};
    }
    const int descriptor = open(path.c_str(), flags | O_CLOEXEC, kFileMode);
    *file = descriptor >= 0 ? make(path, descriptor) : nullptr;
    return Outcome(path, descriptor);
  }

  // Work stays in the queue while it runs, so the queue is empty only when no thread serves it.
  void RunQueue() {
    for (std::unique_lock lock(mutex_); !queue_.empty(); queue_.pop_front()) {
      const std::function<void()>& work = queue_.front();
      lock.unlock();
      work();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::deque<std::function<void()>> queue_;
};

template <typename File>
bool PassesThrough(leveldb::Env& env,
                   leveldb::Status (leveldb::Env::*open)(const std::string&, File**),
                   const std::string& path) {
  DryRun run;
  File* file = nullptr;
  if (!(env.*open)(path, &file).ok()) return false;
  const bool is_same = file == run.file && path == run.path;
  delete file;
  return is_same;
}

}  // namespace

leveldb::Status CheckEnv(leveldb::Env* env, const std::string& directory) {
  using leveldb::Env;
  if (env == Env::Default()) return {};
  if (env == nullptr) return leveldb::Status::InvalidArgument("options.env is null");
  // An `Env` may treat each kind of file in its own way. No database gets to these numbers.
  for (const char* name : {"/999999999999.log", "/999999999999.ldb", "/MANIFEST-999999999999"}) {
    const std::string path = directory + name;
    if (PassesThrough(*env, &Env::NewSequentialFile, path) &&
        PassesThrough(*env, &Env::NewRandomAccessFile, path)) {
      if (PassesThrough(*env, &Env::NewWritableFile, path)) continue;
      env->RemoveFile(path);  // in case it has made one by itself
    }
    return leveldb::Status::NotSupported(
        "siftdb reads and writes its files itself, and cannot use an Env that keeps them elsewhere "
        "or wraps them");
  }
  return {};
}

}  // namespace siftdb::drop_in

leveldb::Env* leveldb::Env::Default() {
  static auto* const env = new siftdb::drop_in::SystemEnv;
  return env;
}
