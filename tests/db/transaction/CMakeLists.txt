siftdb_add_test(transaction
  ../features/fixture.cc conditional_write_test.cc conflict_test.cc own_writes_test.cc
  serializability_test.cc transaction_test.cc)
target_link_libraries(transaction_test PRIVATE siftdb_api_fixtures siftdb_soak_checks)
