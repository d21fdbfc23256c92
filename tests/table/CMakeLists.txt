add_library(siftdb_table_bytes STATIC table_bytes.cc)
target_link_libraries(siftdb_table_bytes PUBLIC siftdb_entry_model)
target_compile_options(siftdb_table_bytes PRIVATE -O1)

siftdb_add_test(table blocks_test.cc table_test.cc verify_test.cc)
target_link_libraries(table_test PRIVATE siftdb_table_bytes)
