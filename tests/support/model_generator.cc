#include "tests/support/model_generator.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "siftdb/limits.h"

namespace siftdb::test {
namespace {

constexpr std::array kEdgeBytes = {'\0', '\xff', 'a', '\x01', '\x7f', '\x80'};
constexpr std::array kPathPrefixes = {"user/", "user/profile/", "users", "order/\xff\xff",
                                      "https://www.example.org/articles/"};

}  // namespace

std::string ModelGenerator::Bytes(size_t size) {
  std::string bytes(size, '\0');
  uint64_t word = 0;
  for (size_t i = 0; i < size; ++i) {
    word = i % sizeof word == 0 ? random_() : word >> 8;
    bytes[i] = static_cast<char>(word);
  }
  return bytes;
}

std::string ModelGenerator::Key() {
  if (OneIn(500)) only_family_ = OneIn(2) ? std::optional(AnyFamily()) : std::nullopt;
  if (only_family_) return KeyOf(*only_family_);
  if (OneIn(1000)) return std::string(kMaxKeyBytes - 1, 'k') + kEdgeBytes[Below(3)];
  return KeyOf(AnyFamily());
}

std::string ModelGenerator::KeyNear(std::string key) {
  if (key.empty() || (key.size() < kMaxKeyBytes && OneIn(3))) return key + kEdgeBytes[Below(2)];
  if (OneIn(2)) return key.substr(0, OneIn(2) ? key.size() - 1 : Below(key.size()));
  char& byte = OneIn(2) ? key.back() : key[Below(key.size())];
  byte = static_cast<char>(byte + (OneIn(2) ? 1 : -1));
  return key;
}

std::string ModelGenerator::Value() {
  if (OneIn(10)) return "";
  if (OneIn(3000)) return Bytes(kMinWriteBufferBytes + Below(kMinWriteBufferBytes));
  const size_t size = OneIn(100) ? 4000 + Below(16000) : Below(OneIn(2) ? 20 : 400);
  if (OneIn(2)) return Bytes(size);
  return Bytes(4).append(size, 'v');
}

ReadOptions ModelGenerator::Bounds(const std::string& one, const std::string& other) {
  const bool in_order = (one <= other) != OneIn(10);
  ReadOptions options;
  if (OneIn(3)) options.lower_bound = in_order ? one : other;
  if (OneIn(3)) options.upper_bound = in_order ? other : one;
  if (OneIn(3)) options.prefix = one.substr(0, Below(one.size() + 1));
  return options;
}

ModelGenerator::Family ModelGenerator::AnyFamily() {
  return static_cast<Family>(Below(static_cast<uint64_t>(Family::kCount)));
}

std::string ModelGenerator::KeyOf(Family family) {
  std::string key;
  switch (family) {
    case Family::kEdgeBytes:
      key.resize(Below(5));
      for (char& byte : key) byte = kEdgeBytes[Below(kEdgeBytes.size())];
      return key;
    case Family::kNested:
      key.resize(Below(40));
      std::ranges::fill(key, kEdgeBytes[Below(3)]);
      return key;
    case Family::kLongPrefix:
      key.assign(OneIn(4) ? 300 : 70, 'p');
      return absl::StrCat(key, Below(1000));
    case Family::kPath:
      key = kPathPrefixes[Below(kPathPrefixes.size())];
      return absl::StrCat(key, Below(1000));
    case Family::kInteger:
      key.assign(6, '\0');
      key += static_cast<char>(Below(8));
      return key + Bytes(1);
    default:
      return Bytes(1 + Below(24));
  }
}

std::string NumberedKey(uint64_t number) { return absl::StrFormat("key%013d", number); }

}  // namespace siftdb::test
