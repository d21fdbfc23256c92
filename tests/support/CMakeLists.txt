add_library(siftdb_test_support STATIC
  simulated_directory.cc
  simulated_disk.cc
  simulated_file.cc
  simulated_file_system.cc
  simulated_handles.cc
  feed_text.cc
  model_checks.cc
  model_contents.cc
  model_family.cc
  model_generator.cc
  model_graveyards.cc
  model_openings.cc
  model_operators.cc
  model_reads.cc
  model_run.cc
  model_transactions.cc
  model_upkeep.cc
  model_workload.cc
  model_writes.cc
  temp_directory.cc
)
target_link_libraries(siftdb_test_support PUBLIC siftdb_engine absl::cleanup GTest::gmock)
target_compile_options(siftdb_test_support PRIVATE -O1)

add_library(lagging_threads MODULE EXCLUDE_FROM_ALL lagging_threads.c)
target_compile_definitions(lagging_threads PRIVATE _GNU_SOURCE)
target_link_libraries(lagging_threads PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(lagging_threads PROPERTIES C_VISIBILITY_PRESET default)
