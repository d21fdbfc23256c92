siftdb_add_layer(memtable
  memtable.cc
  record_tree.cc
)
