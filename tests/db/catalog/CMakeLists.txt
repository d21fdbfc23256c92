siftdb_add_test(catalog manifest_test.cc)
