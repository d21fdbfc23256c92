#include "bindings/leveldb/env_files.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

// One of LevelDB's kinds of file, with its descriptor.
template <typename Interface>
class OpenFile : public Interface {
 public:
  OpenFile(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  ~OpenFile() override { CloseDescriptor(); }

 protected:
  int descriptor() const { return descriptor_; }

  // For the result of a system call.
  leveldb::Status Outcome(int64_t result) const {
    return result < 0 ? FileError(path_, errno) : leveldb::Status();
  }

  leveldb::Status CloseDescriptor() {
    return Outcome(descriptor_ < 0 ? 0 : close(std::exchange(descriptor_, -1)));
  }

  // Calls `transfer(done_bytes)` until `size_bytes` have moved or the file ends. Returns how many.
  template <typename Transfer>
  static ssize_t TransferAll(size_t size_bytes, Transfer transfer) {
    size_t done_bytes = 0;
    while (done_bytes < size_bytes) {
      const ssize_t moved = transfer(done_bytes);
      if (moved == 0) break;
      if (moved < 0 && errno != EINTR) return moved;
      if (moved > 0) done_bytes += moved;
    }
    return done_bytes;
  }

  leveldb::Status WriteAll(std::string_view bytes) {
    return Outcome(TransferAll(bytes.size(), [&](size_t done) {
      return write(descriptor_, bytes.data() + done, bytes.size() - done);
    }));
  }

 private:
  const std::string path_;
  int descriptor_;
};

class SequentialReader final : public OpenFile<leveldb::SequentialFile> {
 public:
  using OpenFile::OpenFile;

  leveldb::Status Read(size_t n, leveldb::Slice* result, char* scratch) override {
    const ssize_t size =
        TransferAll(n, [&](size_t done) { return read(descriptor(), scratch + done, n - done); });
    *result = leveldb::Slice(scratch, std::max<ssize_t>(size, 0));
    return Outcome(size);
  }

  leveldb::Status Skip(uint64_t n) override { return Outcome(lseek(descriptor(), n, SEEK_CUR)); }
};

class RandomReader final : public OpenFile<leveldb::RandomAccessFile> {
 public:
  using OpenFile::OpenFile;

  leveldb::Status Read(uint64_t offset, size_t n, leveldb::Slice* result,
                       char* scratch) const override {
    const ssize_t size = TransferAll(n, [&](size_t done) {
      return pread(descriptor(), scratch + done, n - done, offset + done);
    });
    *result = leveldb::Slice(scratch, std::max<ssize_t>(size, 0));
    return Outcome(size);
  }
};

class BufferedWriter final : public OpenFile<leveldb::WritableFile> {
 public:
  using OpenFile::OpenFile;
  ~BufferedWriter() override { Flush(); }

  leveldb::Status Append(const leveldb::Slice& data) override {
    constexpr size_t kBufferBytes = size_t{64} << 10;
    pending_.append(ToView(data));
    return pending_.size() < kBufferBytes ? leveldb::Status() : Flush();
  }

  leveldb::Status Flush() override {
    leveldb::Status written = WriteAll(pending_);
    pending_.clear();
    return written;
  }

  leveldb::Status Sync() override {
    const leveldb::Status flushed = Flush();
    return flushed.ok() ? Outcome(TEMP_FAILURE_RETRY(fdatasync(descriptor()))) : flushed;
  }

  leveldb::Status Close() override {
    const leveldb::Status flushed = Flush();
    const leveldb::Status closed = CloseDescriptor();
    return flushed.ok() ? closed : flushed;
  }

 private:
  std::string pending_;
};

// A line is one write, so those of several threads do not mix.
class FileLogger final : public OpenFile<leveldb::Logger> {
 public:
  using OpenFile::OpenFile;

  [[gnu::format(printf, 2, 0)]] void Logv(const char* format, std::va_list ap) override {
    char* text = nullptr;
    if (vasprintf(&text, format, ap) < 0) return;
    const std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
    const std::string line = absl::StrCat(Now(), " ", text);
    WriteAll(line.ends_with('\n') ? line : line + '\n');
  }

 private:
  static std::string Now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(),
            std::strftime(text.data(), text.size(), "%F %T", localtime_r(&now, &parts))};
  }
};

}  // namespace

leveldb::SequentialFile* NewSequentialReader(std::string path, int descriptor) {
  return new SequentialReader(std::move(path), descriptor);
}

leveldb::RandomAccessFile* NewRandomReader(std::string path, int descriptor) {
  return new RandomReader(std::move(path), descriptor);
}

leveldb::WritableFile* NewWriter(std::string path, int descriptor) {
  return new BufferedWriter(std::move(path), descriptor);
}

leveldb::Logger* NewFileLogger(std::string path, int descriptor) {
  return new FileLogger(std::move(path), descriptor);
}

leveldb::FileLock* NewHeldLock(std::string path, int descriptor) {
  return new OpenFile<leveldb::FileLock>(std::move(path), descriptor);
}

}  // namespace siftdb::drop_in

namespace leveldb {

SequentialFile::~SequentialFile() = default;
RandomAccessFile::~RandomAccessFile() = default;
WritableFile::~WritableFile() = default;
Logger::~Logger() = default;
FileLock::~FileLock() = default;

}  // namespace leveldb
