// A new, empty directory that is removed, with its contents, on destruction.

#ifndef SIFTDB_TESTS_SUPPORT_TEMP_DIRECTORY_H_
#define SIFTDB_TESTS_SUPPORT_TEMP_DIRECTORY_H_

#include <filesystem>

namespace siftdb::test {

class TempDirectory {
 public:
  TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_TEMP_DIRECTORY_H_
