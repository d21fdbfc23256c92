add_library(siftdb_cliff_search STATIC family_driver.cc judge.cc live_data.cc run.cc scenario.cc)
target_link_libraries(siftdb_cliff_search PUBLIC siftdb_engine absl::str_format)
target_compile_options(siftdb_cliff_search PRIVATE -O1)

add_executable(siftdb_cliffs search_main.cc)
target_link_libraries(siftdb_cliffs PRIVATE siftdb_cliff_search absl::time)

siftdb_add_test(cliffs search_test.cc)
target_link_libraries(cliffs_test PRIVATE siftdb_cliff_search)
