// What <leveldb/env.h> offers on top of any `Env`.

#include <leveldb/env.h>

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

// No database can be opened in LevelDB's in-memory `Env`, so this one holds no files at all. It
// lets a program link that uses one only in some of its modes, and keeps those off the disk.
class FilelessEnv final : public leveldb::EnvWrapper {
 public:
  using EnvWrapper::EnvWrapper;
  using Path = const std::string&;
  using Status = leveldb::Status;

  Status NewSequentialFile(Path, leveldb::SequentialFile** file) override { return Refuse(file); }
  Status NewRandomAccessFile(Path, leveldb::RandomAccessFile** file) override {
    return Refuse(file);
  }
  Status NewWritableFile(Path, leveldb::WritableFile** file) override { return Refuse(file); }
  Status NewAppendableFile(Path, leveldb::WritableFile** file) override { return Refuse(file); }
  Status NewLogger(Path, leveldb::Logger** log) override { return Refuse(log); }
  Status LockFile(Path, leveldb::FileLock** lock) override { return Refuse(lock); }
  Status GetChildren(Path, std::vector<std::string>* names) override { return Refuse(names); }
  Status GetFileSize(Path, uint64_t* size_bytes) override { return Refuse(size_bytes); }
  Status RemoveFile(Path) override { return Refuse(); }
  Status CreateDir(Path) override { return Refuse(); }
  Status RemoveDir(Path) override { return Refuse(); }
  Status RenameFile(Path, Path) override { return Refuse(); }
  bool FileExists(Path) override { return false; }

 private:
  static Status Refuse(auto*... results) {
    ((*results = {}), ...);
    return Status::NotSupported("siftdb has no in-memory Env");
  }
};

}  // namespace
}  // namespace siftdb::drop_in

namespace leveldb {

// Its header is not installed on every system.
Env* NewMemEnv(Env* base_env) { return new siftdb::drop_in::FilelessEnv(base_env); }

Env::Env() = default;
Env::~Env() = default;
EnvWrapper::~EnvWrapper() = default;

Status Env::NewAppendableFile(const std::string& fname, WritableFile** result) {
  *result = nullptr;
  return Status::NotSupported("this Env cannot append", fname);
}

// Each has an old name and a new one, and an `Env` overrides either.
Status Env::RemoveFile(const std::string& fname) { return DeleteFile(fname); }
Status Env::DeleteFile(const std::string& fname) { return RemoveFile(fname); }
Status Env::RemoveDir(const std::string& dirname) { return DeleteDir(dirname); }
Status Env::DeleteDir(const std::string& dirname) { return RemoveDir(dirname); }

void Log(Logger* info_log, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  if (info_log != nullptr) info_log->Logv(format, arguments);
  va_end(arguments);
}

Status WriteStringToFile(Env* env, const Slice& data, const std::string& fname) {
  WritableFile* opened = nullptr;
  if (Status failure = env->NewWritableFile(fname, &opened); !failure.ok()) return failure;
  std::unique_ptr<WritableFile> file(opened);
  if (Status appended = file->Append(data); !appended.ok()) {
    file.reset();
    env->RemoveFile(fname);
    return appended;
  }
  Status closed = file->Close();
  if (!closed.ok()) env->RemoveFile(fname);
  return closed;
}

Status ReadFileToString(Env* env, const std::string& fname, std::string* data) {
  data->clear();
  SequentialFile* opened = nullptr;
  if (Status failure = env->NewSequentialFile(fname, &opened); !failure.ok()) return failure;
  const std::unique_ptr<SequentialFile> file(opened);
  std::vector<char> buffer(size_t{64} << 10);
  for (Slice piece;; data->append(siftdb::drop_in::ToView(piece))) {
    Status read = file->Read(buffer.size(), &piece, buffer.data());
    if (!read.ok() || piece.empty()) return read;
  }
}

}  // namespace leveldb
