set(golden_data ${CMAKE_CURRENT_SOURCE_DIR}/data)

siftdb_add_test(golden golden_families.cc golden_history.cc golden_test.cc)
target_compile_definitions(golden_test PRIVATE SIFTDB_GOLDEN_DATA="${golden_data}")

add_executable(write_golden golden_families.cc golden_history.cc write_golden.cc)
target_link_libraries(write_golden PRIVATE siftdb_test_support)
siftdb_compile_as_test(write_golden)
