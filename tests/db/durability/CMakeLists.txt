add_library(siftdb_crash_workload STATIC
  crash_check.cc
  database.cc
  history.cc
  workload.cc
  write_maker.cc
)
target_link_libraries(siftdb_crash_workload PUBLIC siftdb_test_support)
target_compile_options(siftdb_crash_workload PRIVATE -O1)

siftdb_add_test(durability
  crash_test.cc
  failure_event_test.cc
  family_damage_test.cc
  foreign_file_test.cc
  full_disk_test.cc
  io_failure_test.cc
  log_damage_test.cc
  opening_test.cc
  operation_test.cc
  process_test.cc
  random_fault_test.cc
  reader_test.cc
  resume_test.cc
  sequence_test.cc
  simulator_test.cc
  table_damage_test.cc
  unreadable_family_test.cc
  wrong_file_test.cc
)
target_link_libraries(durability_test PRIVATE siftdb_api_fixtures siftdb_soak_checks)
siftdb_link_first(durability_test siftdb_crash_workload)

# A program of its own, because it replaces system calls.
siftdb_add_test(system_call system_call_test.cc)
