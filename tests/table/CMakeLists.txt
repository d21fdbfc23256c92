add_library(siftdb_table_bytes STATIC table_bytes.cc)
target_link_libraries(siftdb_table_bytes PUBLIC siftdb_entry_model)
siftdb_compile_as_test(siftdb_table_bytes)

siftdb_add_test(table
  blocks_test.cc key_sampler_test.cc properties_test.cc table_test.cc verify_test.cc)
target_link_libraries(table_test PRIVATE siftdb_table_bytes)
