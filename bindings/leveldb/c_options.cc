// LevelDB's C calls on options, and on the objects that options name.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>

#include "bindings/leveldb/c_handles.h"

using siftdb::drop_in::OrNull;
using siftdb::drop_in::Unwrap;
using siftdb::drop_in::Wrap;

namespace {

using NameCallback = const char* (*)(void*);

// Only so that opening can tell whether it is bytewise.
class CallbackComparator final : public leveldb::Comparator {
 public:
  using CompareCallback = int (*)(void*, const char*, size_t, const char*, size_t);

  CallbackComparator(void* state, void (*release)(void*), CompareCallback compare,
                     NameCallback name)
      : state_(state), release_(release), compare_(compare), name_(name) {}
  ~CallbackComparator() override { release_(state_); }

  int Compare(const leveldb::Slice& a, const leveldb::Slice& b) const override {
    return compare_(state_, a.data(), a.size(), b.data(), b.size());
  }
  const char* Name() const override { return name_(state_); }
  void FindShortestSeparator(std::string*, const leveldb::Slice&) const override {}
  void FindShortSuccessor(std::string*) const override {}

 private:
  void* const state_;
  void (*const release_)(void*);
  const CompareCallback compare_;
  const NameCallback name_;
};

// Tables have siftdb's filters, and C has no call that asks a policy. So of a program's own policy
// only the release of its state is left to do.
class DroppedPolicy final : public leveldb::FilterPolicy {
 public:
  DroppedPolicy(void* state, void (*release)(void*)) : state_(state), release_(release) {}
  ~DroppedPolicy() override { release_(state_); }

  const char* Name() const override { return "siftdb.NoFilter"; }
  void CreateFilter(const leveldb::Slice*, int, std::string*) const override {}
  bool KeyMayMatch(const leveldb::Slice&, const leveldb::Slice&) const override { return true; }

 private:
  void* const state_;
  void (*const release_)(void*);
};

}  // namespace

leveldb_options_t* leveldb_options_create() {
  return OrNull([] { return new leveldb_options_t; });
}

void leveldb_options_destroy(leveldb_options_t* options) { delete options; }

void leveldb_options_set_comparator(leveldb_options_t* options, leveldb_comparator_t* comparator) {
  options->comparator = Unwrap(comparator);
}

void leveldb_options_set_filter_policy(leveldb_options_t* options, leveldb_filterpolicy_t* policy) {
  options->filter_policy = Unwrap(policy);
}

void leveldb_options_set_create_if_missing(leveldb_options_t* options, uint8_t on) {
  options->create_if_missing = on != 0;
}

void leveldb_options_set_error_if_exists(leveldb_options_t* options, uint8_t on) {
  options->error_if_exists = on != 0;
}

void leveldb_options_set_paranoid_checks(leveldb_options_t* options, uint8_t on) {
  options->paranoid_checks = on != 0;
}

void leveldb_options_set_env(leveldb_options_t* options, leveldb_env_t* env) {
  options->env = env != nullptr ? Unwrap(env) : leveldb::Env::Default();
}

void leveldb_options_set_info_log(leveldb_options_t* options, leveldb_logger_t* log) {
  options->info_log = Unwrap(log);
}

void leveldb_options_set_write_buffer_size(leveldb_options_t* options, size_t bytes) {
  options->write_buffer_size = bytes;
}

void leveldb_options_set_max_open_files(leveldb_options_t* options, int count) {
  options->max_open_files = count;
}

void leveldb_options_set_cache(leveldb_options_t* options, leveldb_cache_t* cache) {
  options->block_cache = Unwrap(cache);
}

void leveldb_options_set_block_size(leveldb_options_t* options, size_t bytes) {
  options->block_size = bytes;
}

void leveldb_options_set_block_restart_interval(leveldb_options_t* options, int keys) {
  options->block_restart_interval = keys;
}

void leveldb_options_set_max_file_size(leveldb_options_t* options, size_t bytes) {
  options->max_file_size = bytes;
}

void leveldb_options_set_compression(leveldb_options_t* options, int kind) {
  options->compression =
      kind == leveldb_no_compression ? leveldb::kNoCompression : leveldb::kSnappyCompression;
}

leveldb_readoptions_t* leveldb_readoptions_create() {
  return new (std::nothrow) leveldb_readoptions_t;
}

void leveldb_readoptions_destroy(leveldb_readoptions_t* options) { delete options; }

void leveldb_readoptions_set_verify_checksums(leveldb_readoptions_t* options, uint8_t on) {
  options->verify_checksums = on != 0;
}

void leveldb_readoptions_set_fill_cache(leveldb_readoptions_t* options, uint8_t on) {
  options->fill_cache = on != 0;
}

void leveldb_readoptions_set_snapshot(leveldb_readoptions_t* options,
                                      const leveldb_snapshot_t* snapshot) {
  options->snapshot = Unwrap(snapshot);
}

leveldb_writeoptions_t* leveldb_writeoptions_create() {
  return new (std::nothrow) leveldb_writeoptions_t;
}

void leveldb_writeoptions_destroy(leveldb_writeoptions_t* options) { delete options; }

void leveldb_writeoptions_set_sync(leveldb_writeoptions_t* options, uint8_t on) {
  options->sync = on != 0;
}

leveldb_comparator_t* leveldb_comparator_create(void* state, void (*destructor)(void*),
                                                CallbackComparator::CompareCallback compare,
                                                NameCallback name) {
  return Wrap<leveldb_comparator_t>(new (std::nothrow)
                                        CallbackComparator(state, destructor, compare, name));
}

void leveldb_comparator_destroy(leveldb_comparator_t* comparator) { delete Unwrap(comparator); }

leveldb_filterpolicy_t* leveldb_filterpolicy_create(
    void* state, void (*destructor)(void*),
    char* (*)(void*, const char* const*, const size_t*, int, size_t*),
    uint8_t (*)(void*, const char*, size_t, const char*, size_t), NameCallback) {
  return Wrap<leveldb_filterpolicy_t>(new (std::nothrow) DroppedPolicy(state, destructor));
}

leveldb_filterpolicy_t* leveldb_filterpolicy_create_bloom(int bits_per_key) {
  return Wrap<leveldb_filterpolicy_t>(
      OrNull([&] { return leveldb::NewBloomFilterPolicy(bits_per_key); }));
}

void leveldb_filterpolicy_destroy(leveldb_filterpolicy_t* policy) { delete Unwrap(policy); }

leveldb_cache_t* leveldb_cache_create_lru(size_t capacity) {
  return Wrap<leveldb_cache_t>(OrNull([&] { return leveldb::NewLRUCache(capacity); }));
}

void leveldb_cache_destroy(leveldb_cache_t* cache) { delete Unwrap(cache); }

leveldb_env_t* leveldb_create_default_env() {
  return Wrap<leveldb_env_t>(OrNull(leveldb::Env::Default));
}

// C can get no `Env` but the default one, which is never destroyed.
void leveldb_env_destroy(leveldb_env_t*) {}

char* leveldb_env_get_test_directory(leveldb_env_t* env) {
  return OrNull([&] {
    std::string path;
    return Unwrap(env)->GetTestDirectory(&path).ok() ? siftdb::drop_in::CopyToHeap(path) : nullptr;
  });
}
