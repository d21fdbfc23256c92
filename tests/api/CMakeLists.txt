siftdb_add_test(api model_test.cc)
