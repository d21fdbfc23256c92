siftdb_add_test(read
  ../features/fixture.cc
  dead_keys_test.cc
  expiring_operands_test.cc
  filter_fast_path_test.cc
  hint_memory_test.cc
)
target_link_libraries(read_test PRIVATE siftdb_api_fixtures siftdb_version_fixture)
