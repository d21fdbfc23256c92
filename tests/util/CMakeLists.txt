siftdb_add_test(util
  base/coding_test.cc
  base/process_test.cc
  cache/block_cache_test.cc
  cache/value_cache_test.cc
  cache/descriptor_cache_test.cc
  fs/file_system_test.cc
  fs/posix/posix_test.cc
  kv/key_test.cc
  kv/range_deletions_test.cc
  memory/memory_test.cc
  sync/threads_test.cc
)

add_subdirectory(filter)
