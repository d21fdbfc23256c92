#include <leveldb/c.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "tests/bindings/leveldb/fixture.h"

namespace siftdb::drop_in {
namespace {

// Frees `bytes`.
std::optional<std::string> Take(char* bytes, size_t size) {
  const std::unique_ptr<char, void (*)(void*)> owned(bytes, leveldb_free);
  return bytes != nullptr ? std::optional(std::string(bytes, size)) : std::nullopt;
}

class CCallsTest : public LevelDbTest {
 protected:
  void TearDown() override {
    EXPECT_EQ(error_, nullptr) << error_;
    if (handle_ != nullptr) leveldb_close(handle_);
    leveldb_options_destroy(opening_);
    leveldb_readoptions_destroy(reading_);
    leveldb_writeoptions_destroy(writing_);
    LevelDbTest::TearDown();
  }

  void Create() {
    leveldb_options_set_create_if_missing(opening_, 2);
    handle_ = leveldb_open(opening_, path_.c_str(), &error_);
    ASSERT_NE(handle_, nullptr) << error_;
  }

  std::optional<std::string> Read(const std::string& key) {
    size_t size = 1;
    char* const value = leveldb_get(handle_, reading_, key.data(), key.size(), &size, &error_);
    return Take(value, size);
  }

  leveldb_options_t* opening_ = leveldb_options_create();
  leveldb_readoptions_t* reading_ = leveldb_readoptions_create();
  leveldb_writeoptions_t* writing_ = leveldb_writeoptions_create();
  leveldb_t* handle_ = nullptr;
  char* error_ = nullptr;
};

TEST_F(CCallsTest, AnErrorReplacesTheLastAndSuccessLeavesIt) {
  leveldb_repair_db(opening_, (path_ + "/inner").c_str(), &error_);
  EXPECT_THAT(error_, StartsWith("NotFound: "));
  EXPECT_EQ(leveldb_open(opening_, path_.c_str(), &error_), nullptr);
  leveldb_destroy_db(opening_, path_.c_str(), &error_);
  EXPECT_THAT(error_, StartsWith("Invalid argument: "));
  leveldb_free(std::exchange(error_, nullptr));
  EXPECT_EQ(leveldb_major_version(), leveldb::kMajorVersion);
  EXPECT_EQ(leveldb_minor_version(), leveldb::kMinorVersion);
}

TEST_F(CCallsTest, ReadsWritesAndSnapshots) {
  Create();
  leveldb_writeoptions_set_sync(writing_, 1);
  leveldb_readoptions_set_fill_cache(reading_, 0);
  leveldb_readoptions_set_verify_checksums(reading_, 1);
  leveldb_put(handle_, writing_, "key", 3, "a\0b", 3, &error_);
  leveldb_put(handle_, writing_, "", 0, "", 0, &error_);
  const leveldb_snapshot_t* const snapshot = leveldb_create_snapshot(handle_);
  leveldb_delete(handle_, writing_, "key", 3, &error_);
  EXPECT_EQ(Read(""), "");
  EXPECT_EQ(Read("key"), std::nullopt);
  leveldb_readoptions_set_snapshot(reading_, snapshot);
  leveldb_compact_range(handle_, nullptr, 0, "z", 1);
  EXPECT_EQ(Read("key"), std::string("a\0b", 3));
  leveldb_readoptions_set_snapshot(reading_, nullptr);
  leveldb_release_snapshot(handle_, snapshot);

  const char* const start = "";
  const char* const limit = "z";
  const size_t start_size = 0;
  const size_t limit_size = 1;
  uint64_t bytes = 0;
  leveldb_approximate_sizes(handle_, 1, &start, &start_size, &limit, &limit_size, &bytes);
  EXPECT_GT(bytes, 0u);
  EXPECT_EQ(Take(leveldb_property_value(handle_, "leveldb.num-files-at-level0"), 1), "0");
  EXPECT_EQ(leveldb_property_value(handle_, "unknown"), nullptr);
}

TEST_F(CCallsTest, BatchesAndIterators) {
  Create();
  leveldb_writebatch_t* const batch = leveldb_writebatch_create();
  leveldb_writebatch_t* const more = leveldb_writebatch_create();
  leveldb_writebatch_put(batch, "gone", 4, "", 0);
  leveldb_writebatch_clear(batch);
  leveldb_writebatch_put(batch, "a", 1, "1", 1);
  leveldb_writebatch_put(more, "c", 1, "3", 1);
  leveldb_writebatch_delete(more, "b", 1);
  leveldb_writebatch_append(batch, more);
  std::string seen;
  leveldb_writebatch_iterate(
      batch, &seen,
      [](void* text, const char* key, size_t key_size, const char* value, size_t value_size) {
        static_cast<std::string*>(text)->append(key, key_size).append(value, value_size);
      },
      [](void* text, const char* key, size_t size) {
        static_cast<std::string*>(text)->append("-").append(key, size);
      });
  EXPECT_EQ(seen, "a1c3-b");
  leveldb_write(handle_, writing_, batch, &error_);
  leveldb_writebatch_destroy(batch);
  leveldb_writebatch_destroy(more);

  leveldb_iterator_t* const it = leveldb_create_iterator(handle_, reading_);
  const auto entry = [&]() -> std::string {
    if (leveldb_iter_valid(it) == 0) return "none";
    size_t key_size = 0;
    size_t value_size = 0;
    const char* const key = leveldb_iter_key(it, &key_size);
    const char* const value = leveldb_iter_value(it, &value_size);
    return std::string(key, key_size).append(value, value_size);
  };
  EXPECT_EQ(entry(), "none");
  for (const auto& [move, expected] :
       {std::pair(&leveldb_iter_seek_to_first, "a1"), std::pair(&leveldb_iter_next, "c3"),
        std::pair(&leveldb_iter_next, "none"), std::pair(&leveldb_iter_seek_to_last, "c3"),
        std::pair(&leveldb_iter_prev, "a1")}) {
    move(it);
    EXPECT_EQ(entry(), expected);
  }
  leveldb_iter_seek(it, "b", 1);
  EXPECT_EQ(entry(), "c3");
  leveldb_iter_get_error(it, &error_);
  leveldb_iter_destroy(it);
}

TEST_F(CCallsTest, TakesEveryOptionAndReleasesTheCallersState) {
  int releases = 0;
  const auto release = [](void* count) { ++*static_cast<int*>(count); };
  leveldb_comparator_t* const order = leveldb_comparator_create(
      &releases, release,
      [](void*, const char* a, size_t a_size, const char* b, size_t b_size) {
        return leveldb::Slice(a, a_size).compare({b, b_size});
      },
      [](void*) { return "leveldb.BytewiseComparator"; });
  leveldb_filterpolicy_destroy(
      leveldb_filterpolicy_create(&releases, release, nullptr, nullptr, nullptr));
  leveldb_filterpolicy_t* const bloom = leveldb_filterpolicy_create_bloom(12);
  leveldb_cache_t* const cache = leveldb_cache_create_lru(1 << 20);
  leveldb_env_t* const env = leveldb_create_default_env();
  leveldb_options_set_comparator(opening_, order);
  leveldb_options_set_filter_policy(opening_, bloom);
  leveldb_options_set_cache(opening_, cache);
  leveldb_options_set_env(opening_, env);
  leveldb_options_set_info_log(opening_, nullptr);
  leveldb_options_set_error_if_exists(opening_, 1);
  leveldb_options_set_paranoid_checks(opening_, 1);
  leveldb_options_set_write_buffer_size(opening_, 100'000);
  leveldb_options_set_max_open_files(opening_, 10);
  leveldb_options_set_block_size(opening_, 1024);
  leveldb_options_set_block_restart_interval(opening_, 8);
  leveldb_options_set_max_file_size(opening_, 3 << 20);
  leveldb_options_set_compression(opening_, leveldb_no_compression);
  Create();
  leveldb_put(handle_, writing_, "key", 3, "value", 5, &error_);
  leveldb_compact_range(handle_, nullptr, 0, nullptr, 0);
  EXPECT_EQ(Read("key"), "value");
  EXPECT_EQ(Take(leveldb_env_get_test_directory(env), 1), "/");

  leveldb_close(std::exchange(handle_, nullptr));
  leveldb_comparator_destroy(order);
  leveldb_filterpolicy_destroy(bloom);
  leveldb_cache_destroy(cache);
  leveldb_env_destroy(env);
  EXPECT_EQ(releases, 2);
}

}  // namespace
}  // namespace siftdb::drop_in
