// What Linux and the C library know of this process, its machine and its files. A count that the
// kernel does not keep is 0.

#ifndef SIFTDB_BENCH_SUPPORT_SYSTEM_H_
#define SIFTDB_BENCH_SUPPORT_SYSTEM_H_

#include <cstdint>
#include <filesystem>
#include <string>

namespace siftdb::bench {

std::string CpuModel();

// Bytes of files that this process has dirtied, through `write` or through a mapping.
int64_t BytesWritten();

// Resident memory that no file backs. Unlike `malloc`'s own count, it includes what an engine maps.
int64_t AnonymousBytes();
// The same, once `malloc` has given its free pages back to the kernel.
int64_t TrimmedAnonymousBytes();
// The most that has been resident, mapped files included.
int64_t PeakResidentBytes();

// A new directory under `parent`, removed with its contents on destruction.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(const std::filesystem::path& parent);
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }

  // The files' lengths, less their holes.
  int64_t SizeBytes() const;

  // Drops the files' pages from the page cache, except those that are mapped.
  void EvictPages() const;

 private:
  std::filesystem::path path_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_SYSTEM_H_
