siftdb_add_test(format file_names_test.cc manifest_state_test.cc)
