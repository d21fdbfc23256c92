add_library(siftdb_soak_checks STATIC
  child_process.cc
  close_check.cc
  crew.cc
  follower_check.cc
  kill_check.cc
  ledger.cc
  put_if_absent_checks.cc
  reader_check.cc
)
target_link_libraries(siftdb_soak_checks PUBLIC siftdb_test_support)
siftdb_compile_as_test(siftdb_soak_checks)

add_executable(siftdb_soak soak_main.cc)
target_link_libraries(siftdb_soak PRIVATE siftdb_soak_checks siftdb_cliff_search absl::time)
siftdb_compile_as_test(siftdb_soak)
siftdb_link_first(siftdb_soak siftdb_engine siftdb_test_support)
