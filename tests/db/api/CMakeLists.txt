add_library(siftdb_api_fixtures STATIC fixtures.cc)
target_link_libraries(siftdb_api_fixtures PUBLIC siftdb_test_support)
siftdb_compile_as_test(siftdb_api_fixtures)

siftdb_add_test(api
  batch_read_test.cc
  close_test.cc
  exception_test.cc
  filter_test.cc
  guest_test.cc
  interleaving_test.cc
  model_test.cc
  open_test.cc
  process_test.cc
  race_test.cc
  read_test.cc
  reopen_test.cc
  resource_test.cc
  stall_test.cc
  stats_test.cc
  write_test.cc
)
target_link_libraries(api_test PRIVATE siftdb_api_fixtures siftdb_soak_checks)
