siftdb_add_test(durability
  simulator_test.cc
)
