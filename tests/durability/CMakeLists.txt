siftdb_add_test(durability
  ../api/fixtures.cc
  crash_check.cc
  crash_test.cc
  database.cc
  foreign_file_test.cc
  history.cc
  io_failure_test.cc
  log_damage_test.cc
  operation_test.cc
  process_test.cc
  reader_test.cc
  resume_test.cc
  simulator_test.cc
  table_damage_test.cc
  workload.cc
  write_maker.cc
  wrong_file_test.cc
)
target_link_libraries(durability_test PRIVATE siftdb_soak_checks)

# A program of its own, because it replaces system calls.
siftdb_add_test(system_call system_call_test.cc)
