// The cached copies of large values.

#include "util/cache/value_cache.h"

#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "util/base/hash.h"

namespace siftdb::test {
namespace {

using namespace internal;

// Enough for several generations of slots.
constexpr size_t kValueCount = 60'000;

struct NumberedValue {
  explicit NumberedValue(size_t number)
      : key(absl::StrCat("key ", number)), bytes(absl::StrCat(number, std::string(64, 'v'))) {}

  void OfferTo(ValueCache& values) const {
    if (values.Admits(ref, Admission::kWhileThereIsRoom))
      values.Insert(key, ref, bytes, Admission::kWhileThereIsRoom);
  }

  bool IsIn(const ValueCache& values) const {
    BlockLease lease;
    const std::optional<std::string_view> found = values.Find(key, ref, lease);
    EXPECT_EQ(found.value_or(bytes), bytes);
    return found.has_value();
  }

  std::string key;
  std::string bytes;
  ValueRef ref{.size_bytes = static_cast<uint32_t>(bytes.size()), .checksum = Checksum(bytes, 0)};
};

TEST(ValueCacheTest, HoldsAsManySmallValuesAsTheBlockCacheHasRoomFor) {
  BlockCache blocks(size_t{64} << 20);
  {
    ValueCache values(blocks);
    size_t hits = 0;
    for (size_t i = 0; i < kValueCount; ++i) NumberedValue(i).OfferTo(values);
    for (size_t i = 0; i < kValueCount; ++i) hits += NumberedValue(i).IsIn(values) ? 1 : 0;
    EXPECT_GE(hits, kValueCount / 100 * 98);
  }
  EXPECT_EQ(blocks.used_bytes(), 0);
}

TEST(ValueCacheTest, ServesNoOtherKeyOrValue) {
  BlockCache blocks(size_t{1} << 20);
  ValueCache values(blocks);
  const NumberedValue offered(1);
  offered.OfferTo(values);
  EXPECT_TRUE(offered.IsIn(values));

  std::vector<NumberedValue> others(3, offered);
  others[0].key = "another";
  others[1].ref.checksum ^= uint64_t{1} << 40;  // the same set and tag
  --others[2].ref.size_bytes;
  for (const NumberedValue& other : others) EXPECT_FALSE(other.IsIn(values));
}

TEST(ValueCacheTest, GrowsAndEvictsBesideItsReaders) {
  constexpr size_t kCapacityBytes = size_t{1} << 20;
  BlockCache blocks(kCapacityBytes, Admission::kAlways);
  ValueCache values(blocks);
  const auto read = [&](size_t step) {
    size_t hits = 0;
    for (size_t i = 0; i < kValueCount; ++i) {
      const NumberedValue value(i * step % (i % 2 == 0 ? 1000 : kValueCount));
      value.IsIn(values) ? static_cast<void>(++hits) : value.OfferTo(values);
    }
    EXPECT_GE(hits, kValueCount / 4);
  };
  {
    const std::jthread first(read, 7);
    const std::jthread second(read, 11);
    read(13);
  }
  EXPECT_LE(blocks.used_bytes(), kCapacityBytes);
}

}  // namespace
}  // namespace siftdb::test
