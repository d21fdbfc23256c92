#include "bench/support/system.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string_view>

#include "absl/strings/ascii.h"
#include "bench/support/check.h"

namespace siftdb::bench {
namespace {

// The value in the first line of the form "name: value".
std::optional<std::string> ProcField(const std::filesystem::path& file, std::string_view name) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name)) {
      return std::string(absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
    }
  }
  return std::nullopt;
}

int64_t ProcNumber(const std::filesystem::path& file, std::string_view name) {
  return std::stoll(ProcField(file, name).value_or("0"));
}

}  // namespace

std::string CpuModel() { return ProcField("/proc/cpuinfo", "model name").value_or("unknown CPU"); }

int64_t BytesWritten() { return ProcNumber("/proc/self/io", "write_bytes"); }

int64_t AnonymousBytes() { return ProcNumber("/proc/self/status", "RssAnon") * 1024; }

int64_t TrimmedAnonymousBytes() {
  malloc_trim(0);
  return AnonymousBytes();
}

int64_t PeakResidentBytes() { return ProcNumber("/proc/self/status", "VmHWM") * 1024; }

ScratchDirectory::ScratchDirectory(const std::filesystem::path& parent) {
  std::string name = parent / "siftdb-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) Fail("cannot make a directory in ", parent);
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

// The two walks below skip a file that the engine's background work has removed meanwhile.

int64_t ScratchDirectory::SizeBytes() const {
  constexpr int64_t kStatBlockBytes = 512;
  int64_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(path_)) {
    struct stat info {};
    if (stat(file.path().c_str(), &info) != 0) continue;
    bytes += std::min<int64_t>(info.st_size, info.st_blocks * kStatBlockBytes);
  }
  return bytes;
}

void ScratchDirectory::EvictPages() const {
  for (const auto& file : std::filesystem::directory_iterator(path_)) {
    const int descriptor = open(file.path().c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) continue;
    // The kernel drops only clean pages.
    if (fdatasync(descriptor) != 0 || posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED) != 0) {
      Fail("cannot evict ", file.path());
    }
    close(descriptor);
  }
}

}  // namespace siftdb::bench
