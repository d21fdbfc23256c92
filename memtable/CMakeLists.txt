siftdb_add_layer(memtable
  memtable.cc
  memtable_filter.cc
  record_tree.cc
)
