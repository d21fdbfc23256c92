add_library(siftdb_test_support STATIC
  simulated_directory.cc
  simulated_disk.cc
  simulated_file.cc
  simulated_file_system.cc
  simulated_handles.cc
  model_checks.cc
  model_generator.cc
  model_workload.cc
  temp_directory.cc
)
target_link_libraries(siftdb_test_support PUBLIC siftdb_internal GTest::gmock)
