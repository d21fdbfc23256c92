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
target_compile_options(siftdb_soak_checks PRIVATE -O1)

add_executable(siftdb_soak soak_main.cc)
target_link_libraries(siftdb_soak PRIVATE siftdb_soak_checks absl::time)
