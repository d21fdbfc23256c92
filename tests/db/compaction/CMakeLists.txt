siftdb_add_test(compaction
  filter_budget_test.cc
  policy_test.cc
  compaction_iterator_test.cc
  merge_test.cc
)
target_link_libraries(compaction_test PRIVATE siftdb_version_fixture)
