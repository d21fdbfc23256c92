add_library(siftdb_log_bytes STATIC log_bytes.cc)
target_link_libraries(siftdb_log_bytes PUBLIC siftdb_test_support)
siftdb_compile_as_test(siftdb_log_bytes)

siftdb_add_test(db
  budgets_test.cc
  formats_test.cc
  log_test.cc
  merge_test.cc
  picker_test.cc
  retention_test.cc
  sieve_test.cc
  tree_fixture.cc
  tree_test.cc
)
target_link_libraries(db_test PRIVATE siftdb_log_bytes siftdb_table_bytes)
