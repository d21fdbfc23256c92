set(golden_data ${CMAKE_CURRENT_SOURCE_DIR}/data)

add_library(siftdb_golden_histories STATIC golden_families.cc golden_history.cc golden_layers.cc
  golden_feed.cc golden_full_disk.cc golden_sets.cc golden_values.cc)
target_link_libraries(siftdb_golden_histories PUBLIC siftdb_test_support)
siftdb_compile_as_test(siftdb_golden_histories)

siftdb_add_test(golden golden_test.cc layered_test.cc)
target_link_libraries(golden_test PRIVATE siftdb_golden_histories)
target_compile_definitions(golden_test PRIVATE SIFTDB_GOLDEN_DATA="${golden_data}")

foreach(writer write_golden write_killed)
  add_executable(${writer} ${writer}.cc)
  target_link_libraries(${writer} PRIVATE siftdb_golden_histories)
  siftdb_compile_as_test(${writer})
endforeach()
