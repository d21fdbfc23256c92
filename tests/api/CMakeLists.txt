siftdb_add_test(api
  close_test.cc
  filter_test.cc
  fixtures.cc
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
target_link_libraries(api_test PRIVATE siftdb_soak_checks)
