siftdb_add_test(read sieve_test.cc)
target_link_libraries(read_test PRIVATE siftdb_tree_fixture)
