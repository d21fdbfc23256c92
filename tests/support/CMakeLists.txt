add_library(siftdb_test_support STATIC
  temp_directory.cc
)
target_link_libraries(siftdb_test_support PUBLIC siftdb_internal GTest::gmock)
