siftdb_add_test(compaction
  filter_budget_test.cc
  picker_test.cc
  retention_test.cc
  table_work_test.cc
)
target_link_libraries(compaction_test PRIVATE siftdb_tree_fixture)
