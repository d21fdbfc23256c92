siftdb_add_test(durability
  crash_check.cc
  crash_test.cc
  database.cc
  foreign_file_test.cc
  history.cc
  io_failure_test.cc
  log_damage_test.cc
  resume_test.cc
  simulator_test.cc
  table_damage_test.cc
  workload.cc
  wrong_file_test.cc
)
target_link_libraries(durability_test PRIVATE absl::hash)
