// The parts of LevelDB's interface that work without a database.

#include <leveldb/cache.h>
#include <leveldb/comparator.h>
#include <leveldb/filter_policy.h>

#include <memory>
#include <string>
#include <vector>

#include "tests/bindings/leveldb/fixture.h"

namespace siftdb::drop_in {
namespace {

TEST(StatusTest, HasItsKindAndTextAfterACopy) {
  using leveldb::Status;
  const std::vector<Status> all = {Status::OK(),
                                   Status::NotFound("a"),
                                   Status::Corruption("a", "b"),
                                   Status::NotSupported("a"),
                                   Status::InvalidArgument("", "b"),
                                   Status::IOError("a")};
  std::vector<std::string> texts;
  for (const Status& status : all) texts.push_back(status.ToString());
  EXPECT_THAT(texts,
              ::testing::ElementsAre("OK", "NotFound: a", "Corruption: a: b", "Not implemented: a",
                                     "Invalid argument: : b", "IO error: a"));
}

TEST(ComparatorTest, ShortensKeysWithinTheirBounds) {
  const leveldb::Comparator& order = *leveldb::BytewiseComparator();
  EXPECT_STREQ(order.Name(), "leveldb.BytewiseComparator");
  EXPECT_LT(order.Compare("\x7f", "\x80"), 0);
  const auto separator = [&](std::string start, const char* limit) {
    order.FindShortestSeparator(&start, limit);
    return start;
  };
  EXPECT_EQ(separator("apple", "cherry"), "b");
  EXPECT_EQ(separator("apple", "banana"), "apple");
  EXPECT_EQ(separator("app", "apple"), "app");
  std::string key = "\xff\xffzebra";
  order.FindShortSuccessor(&key);
  EXPECT_EQ(key, "\xff\xff{");
}

TEST(FilterPolicyTest, MatchesItsKeysAndFewOthers) {
  const std::unique_ptr<const leveldb::FilterPolicy> policy(leveldb::NewBloomFilterPolicy(10));
  std::vector<std::string> keys;
  for (int i = 0; i < 500; ++i) keys.push_back(std::to_string(i));
  const std::vector<leveldb::Slice> slices(keys.begin(), keys.end());
  std::string filter = "kept";
  policy->CreateFilter(slices.data(), 500, &filter);
  ASSERT_THAT(filter, StartsWith("kept"));
  filter.erase(0, 4);
  int wrong = 0;
  for (const std::string& key : keys) {
    EXPECT_TRUE(policy->KeyMayMatch(key, filter));
    wrong += policy->KeyMayMatch("other" + key, filter);
  }
  EXPECT_LT(wrong, 25);
}

void CountDeletion(const leveldb::Slice&, void* count) { ++*static_cast<int*>(count); }

TEST(CacheTest, EvictsTheLeastUsedAndNothingThatIsHeld) {
  int deletions = 0;
  std::unique_ptr<leveldb::Cache> cache(leveldb::NewLRUCache(1600));
  const auto has = [&](const char* key) {
    leveldb::Cache::Handle* const handle = cache->Lookup(key);
    if (handle != nullptr) cache->Release(handle);
    return handle != nullptr;
  };
  leveldb::Cache::Handle* const held = cache->Insert("held", &deletions, 1, CountDeletion);
  for (const char* key : {"used", "unused"})
    cache->Release(cache->Insert(key, &deletions, 1, CountDeletion));
  for (int i = 0; i < 5000; ++i) {
    cache->Release(cache->Insert(std::to_string(i), &deletions, 1, CountDeletion));
    ASSERT_TRUE(has("used"));
  }
  EXPECT_TRUE(has("held"));
  EXPECT_FALSE(has("unused"));
  EXPECT_EQ(cache->TotalCharge(), 1600u);

  cache->Prune();
  cache->Erase("held");
  EXPECT_EQ(deletions, 5002);
  EXPECT_FALSE(has("held"));
  EXPECT_EQ(cache->Value(held), &deletions);
  cache->Release(held);
  EXPECT_EQ(deletions, 5003);

  for (int i = 0; i < 2; ++i) cache->Release(cache->Insert("twice", &deletions, 1, CountDeletion));
  EXPECT_EQ(deletions, 5004);
  EXPECT_NE(cache->NewId(), cache->NewId());
  cache.reset();
  EXPECT_EQ(deletions, 5005);
}

TEST(IteratorTest, RunsEveryCleanupAndKeepsItsError) {
  int cleanups = 0;
  std::unique_ptr<leveldb::Iterator> it(
      leveldb::NewErrorIterator(leveldb::Status::Corruption("bad")));
  for (int i = 0; i < 3; ++i)
    it->RegisterCleanup([](void* count, void*) { ++*static_cast<int*>(count); }, &cleanups,
                        nullptr);
  it->SeekToFirst();
  EXPECT_FALSE(it->Valid());
  EXPECT_TRUE(it->status().IsCorruption());
  it.reset(leveldb::NewEmptyIterator());
  EXPECT_EQ(cleanups, 3);
  EXPECT_DONE(it->status());
}

}  // namespace
}  // namespace siftdb::drop_in
