#include "bench/filters/key_files.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "bench/support/check.h"
#include "bench/support/filters.h"
#include "util/base/hash.h"

namespace siftdb::bench {
namespace {

constexpr size_t kFileCount = 8;
constexpr size_t kReadBufferBytes = 64 << 10;

void AppendRecord(std::string_view key, std::string& records) {
  records.push_back(static_cast<char>(key.size()));
  records.append(key);
}

size_t RecordKeyBytes(std::string_view records) { return static_cast<unsigned char>(records[0]); }

// Visits the file's keys until `matches` returns true, and says whether it did.
template <typename Predicate>
bool AnyKeyIn(const std::filesystem::path& path, Predicate matches) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, kReadBufferBytes> buffer;
  size_t carried = 0;  // the start of a record that the last read cut short
  while (file) {
    file.read(&buffer[carried], static_cast<std::streamsize>(buffer.size() - carried));
    std::string_view rest(buffer.data(), carried + file.gcount());
    while (!rest.empty() && RecordKeyBytes(rest) < rest.size()) {
      const std::string_view key = rest.substr(1, RecordKeyBytes(rest));
      if (matches(key)) return true;
      rest.remove_prefix(1 + key.size());
    }
    std::memmove(buffer.data(), rest.data(), rest.size());
    carried = rest.size();
  }
  if (!file.eof() || carried > 0) Fail("cannot read ", path);
  return false;
}

template <typename Visitor>
void ForEachKeyIn(const std::filesystem::path& path, Visitor visit) {
  AnyKeyIn(path, [&](std::string_view key) {
    visit(key);
    return false;
  });
}

}  // namespace

KeyFiles::KeyFiles(const std::filesystem::path& parent, Steps steps) : directory_(parent) {
  for (size_t number = 0; number < kFileCount; ++number) {
    std::string records;
    for (size_t i = number; i < steps.size(); i += kFileCount)
      AppendRecord(steps[i].key(), records);
    paths_.push_back(directory_.path() / std::to_string(number));
    std::ofstream file(paths_.back(), std::ios::binary);
    if (!(file << records).flush()) Fail("cannot write ", paths_.back());
  }
}

bool FileScan::Contains(std::string_view key) const {
  return std::ranges::any_of(files_.paths(), [key](const std::filesystem::path& path) {
    return AnyKeyIn(path, [key](std::string_view stored) { return stored == key; });
  });
}

size_t FileScan::memory_bytes() { return kReadBufferBytes; }

SortedIndex::SortedIndex(const KeyFiles& files) {
  for (const std::filesystem::path& path : files.paths()) {
    ForEachKeyIn(path, [this](std::string_view key) {
      offsets_.push_back(records_.size());
      AppendRecord(key, records_);
    });
  }
  std::ranges::sort(offsets_, {}, [this](size_t offset) { return KeyAt(offset); });
}

std::string_view SortedIndex::KeyAt(size_t offset) const {
  const std::string_view rest = std::string_view(records_).substr(offset);
  return rest.substr(1, RecordKeyBytes(rest));
}

bool SortedIndex::Contains(std::string_view key) const {
  return std::ranges::binary_search(offsets_, key, {},
                                    [this](size_t offset) { return KeyAt(offset); });
}

FileFilters::FileFilters(const KeyFiles& files) {
  constexpr double kBitsPerKey = 10;
  for (const std::filesystem::path& path : files.paths()) {
    std::vector<internal::KeyHash> hashes;
    ForEachKeyIn(path, [&](std::string_view key) { hashes.push_back(internal::HashKey(key)); });
    filters_.push_back(MakeFilter(hashes, kBitsPerKey, /*seed=*/filters_.size()));
  }
}

bool FileFilters::Contains(std::string_view key) const {
  const internal::KeyHash hash = internal::HashKey(key);
  for (const internal::Bloom& filter : filters_) filter.Prefetch(hash);
  return std::ranges::any_of(
      filters_, [hash](const internal::Bloom& filter) { return filter.MayContain(hash); });
}

size_t FileFilters::memory_bytes() const {
  size_t bytes = 0;
  for (const internal::Bloom& filter : filters_) bytes += filter.shape().size_bytes();
  return bytes;
}

}  // namespace siftdb::bench
