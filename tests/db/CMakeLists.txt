add_library(siftdb_log_bytes STATIC log/log_bytes.cc)
target_link_libraries(siftdb_log_bytes PUBLIC siftdb_test_support)
siftdb_compile_as_test(siftdb_log_bytes)

# Each component alone.
siftdb_add_test(db
  compaction/filter_budget_test.cc
  compaction/picker_test.cc
  compaction/retention_test.cc
  compaction/table_work_test.cc
  file_names_test.cc
  log/log_test.cc
  manifest/manifest_test.cc
  read/sieve_test.cc
  tree/tree_fixture.cc
  tree/tree_test.cc
  write/batch_format_test.cc
  write/throttle_test.cc
)
target_link_libraries(db_test PRIVATE siftdb_log_bytes siftdb_table_bytes)

# The whole, through its public calls.
add_subdirectory(api)
add_subdirectory(durability)
add_subdirectory(features)
