siftdb_add_test(util
  coding_test.cc
  descriptor_cache_test.cc
  file_system_test.cc
  key_test.cc
  memory_test.cc
  posix/posix_test.cc
  range_deletions_test.cc
  threads_test.cc
)

add_subdirectory(filter)
