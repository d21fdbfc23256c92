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
  explicit NumberedValue(size_t number, size_t padding_bytes = 64)
      : key(absl::StrCat("key ", number)),
        bytes(absl::StrCat(number, std::string(padding_bytes, 'v'))) {}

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

// Some capacities leave room for a value, but not for its label, header or frame.
TEST(ValueCacheTest, AFullCacheTakesNoFirstRequestWhateverItsCapacity) {
  constexpr size_t kFillingValues = 4000;
  for (const size_t value_bytes : {3000, 3800}) {
    for (size_t extra_bytes = 0; extra_bytes < 2 * FramePool::kFrameBytes; extra_bytes += 256) {
      BlockCache blocks((size_t{9} << 20) + extra_bytes, Admission::kNever);
      ValueCache values(blocks);
      for (size_t i = 1000; i < 1000 + kFillingValues; ++i) {
        const NumberedValue value(i, value_bytes);
        values.Insert(value.key, value.ref, value.bytes, Admission::kAlways);
      }
      for (size_t i = 9000; i < 9010; ++i) {
        EXPECT_FALSE(values.Admits(NumberedValue(i, value_bytes).ref, Admission::kWhileThereIsRoom))
            << value_bytes << " " << extra_bytes;
      }
    }
  }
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
