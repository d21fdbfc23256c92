// The order of keys, and searching them, against the standard library's.

#include "util/kv/key.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/model_generator.h"
#include "util/filter/bloom.h"
#include "util/kv/entry.h"
#include "util/kv/head_count.h"
#include "util/kv/key_index.h"

namespace siftdb::test {
namespace {

using namespace internal;

// Of every length around one and two words, and differing at every position.
std::vector<std::string> NearlyEqualKeys() {
  std::vector<std::string> keys = {""};
  for (size_t size = 1; size <= 18; ++size) {
    for (size_t at = 0; at < size; ++at) {
      for (const char byte : {'\0', '\x7f', '\xff'}) keys.emplace_back(size, '\x7f')[at] = byte;
    }
  }
  return keys;
}

TEST(Keys, CompareAsUnsignedBytes) {
  const std::vector<std::string> keys = NearlyEqualKeys();
  for (const std::string& a : keys) {
    for (const std::string& b : keys) {
      ASSERT_TRUE((CompareKeys(a, b) <=> 0) == (a <=> b) &&
                  (CompareToPrefix(a, b) <=> 0) == (a.substr(0, b.size()) <=> b))
          << testing::PrintToString(std::pair(a, b));
    }
  }
}

TEST(Keys, HaveTheNextEightBytesAsTheirHead) {
  for (const std::string& key : NearlyEqualKeys()) {
    const std::string padded = key + std::string(16, '\0');
    for (size_t skip = 0; skip <= key.size() + 1; ++skip) {
      uint64_t wanted = 0;
      for (const char byte : padded.substr(skip, 8)) wanted = wanted << 8 | uint8_t(byte);
      ASSERT_EQ(KeyHead(key, skip), wanted) << testing::PrintToString(key) << " from " << skip;
    }
  }
}

TEST(Keys, ShareAPrefixUpToTheFirstDifference) {
  EXPECT_EQ(SharedPrefixSize("apple", "apricot"), 2);
  EXPECT_EQ(SharedPrefixSize("apple", "app"), 3);
  EXPECT_EQ(SharedPrefixSize("", "app"), 0);
}

TEST(EntryTag, KeepsItsFieldsApart) {
  for (const Sequence sequence : {Sequence{0}, Sequence{1}, kMaxSequence}) {
    for (const EntryKind kind : {EntryKind::kDeletion, EntryKind::kValue}) {
      for (const bool has_older : {false, true}) {
        const EntryTag tag = EntryTag::For({sequence, kind, {}}, has_older);
        EXPECT_TRUE(tag.sequence() == sequence && tag.kind() == kind &&
                    tag.has_older() == has_older)
            << tag.bits;
      }
    }
  }
}

TEST(KeyRange, IncludesBothEnds) {
  const KeyRange range{"c", "f"};
  EXPECT_TRUE(range.Overlaps({"a", "c"}));
  EXPECT_TRUE(range.Overlaps({"f", "z"}));
  EXPECT_FALSE(range.Overlaps({"a", "b\xff"}));
  EXPECT_FALSE(range.Overlaps({KeyAfter("f"), "z"}));
}

void ExpectSearchesLikeAVector(const std::set<std::string>& keys, ModelGenerator& random) {
  const std::vector<std::string_view> sorted(keys.begin(), keys.end());
  const KeyIndex index = KeyIndex::Of(sorted);
  ASSERT_EQ(index.size(), sorted.size());

  std::vector<std::string> targets = {"", std::string(50, '\xff')};
  for (size_t position = 0; position < sorted.size(); ++position) {
    const std::string key = index.key(position);
    ASSERT_EQ(key, sorted[position]);
    targets.insert(targets.end(), {key, KeyAfter(key), random.KeyNear(key), random.Key()});
  }
  for (const std::string_view target : targets) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), target);
    ASSERT_EQ(index.LowerBound(target), first - sorted.begin()) << testing::PrintToString(target);
    ASSERT_EQ(index.UpperBound(target), last - sorted.begin()) << testing::PrintToString(target);
    ASSERT_EQ(index.UpperBoundBy<PortableHeadCount>(target), index.UpperBound(target));
    if (FastestProbeKind() == ProbeKind::kAvx2) {
      ASSERT_EQ(index.UpperBoundBy<Avx2HeadCount>(target), index.UpperBound(target));
    }
  }
}

TEST(KeyIndex, SearchesListsOfEverySmallSize) {
  for (const std::string prefix : {"", "https://www.example.org/"}) {
    std::set<std::string> keys;
    for (uint64_t seed = 0; seed < 70; ++seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", prefix " << prefix);
      ModelGenerator random(seed);
      ExpectSearchesLikeAVector(keys, random);
      keys.insert(prefix + random.Key());
    }
  }
}

TEST(KeyIndex, SearchesALongList) {
  ModelGenerator random(1);
  std::set<std::string> keys;
  while (keys.size() < 3000) keys.insert(random.Key());
  ExpectSearchesLikeAVector(keys, random);
}

// Each part fills a head, so there are long ties within long ties, seven deep.
TEST(KeyIndex, SearchesKeysOfManyLongParts) {
  ModelGenerator random(1);
  std::set<std::string> keys;
  while (keys.size() < 2000) {
    std::string key;
    for (int part = 0; part < 7; ++part) key += random.OneIn(2) ? "a-tenant/" : "b-tenant/";
    keys.insert(key + random.Bytes(random.Below(3)));
  }
  ExpectSearchesLikeAVector(keys, random);
}

TEST(KeyIndex, StoresWhatALongTieSharesOnce) {
  std::vector<std::string> keys;
  for (int i = 0; i < 10'000; ++i)
    keys.push_back(NumberedKey(i / 100) + std::string(200, '/') + NumberedKey(i));
  const KeyIndex index = KeyIndex::Of(std::vector<std::string_view>(keys.begin(), keys.end()));
  EXPECT_LT(index.memory_bytes(), 50 * keys.size());
}

// Zeros pad a short key's head, and all ones pad the array of heads.
TEST(KeyIndex, BreaksTiesWithItsPadding) {
  ModelGenerator random(1);
  for (const char byte : {'\0', '\xff'}) {
    std::set<std::string> keys = {"middle"};
    for (size_t size = 0; size < 48; ++size) {
      keys.emplace(size, byte);
      ExpectSearchesLikeAVector(keys, random);
    }
  }
}

}  // namespace
}  // namespace siftdb::test
