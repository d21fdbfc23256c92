# At configuration, so that clang-tidy finds the result in a tree that was never built.
set(manual ${PROJECT_SOURCE_DIR}/docs/using.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual} extract_samples.py)
execute_process(
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/extract_samples.py ${manual} manual_samples.inc
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)

siftdb_add_test(features
  checkpoint_test.cc
  expiry_test.cc
  family_test.cc
  filter_budget_test.cc
  fixture.cc
  manual_test.cc
  memory_budget_test.cc
  merge_test.cc
  monitoring_test.cc
  prefix_filter_test.cc
  range_deletion_test.cc
  reclaim_test.cc
  storage_test.cc
  table_file_test.cc
  threads_test.cc
  timing_test.cc
  trace_test.cc
)
target_include_directories(features_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(features_test PRIVATE siftdb_api_fixtures siftdb_soak_checks siftdb_table_bytes)
