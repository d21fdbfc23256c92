set(golden_filters ${CMAKE_CURRENT_SOURCE_DIR}/data)

siftdb_add_test(filter
  bloom_filter_test.cc
  bloom_test.cc
  every_kind_test.cc
  fuse_test.cc
  hash_filter_test.cc
  removal_test.cc
  ribbon_test.cc
  saved_filter_test.cc
  scalable_test.cc
)
target_compile_definitions(filter_test PRIVATE SIFTDB_GOLDEN_FILTERS="${golden_filters}")

siftdb_add_python_test(filter.formats formats_test.py)
