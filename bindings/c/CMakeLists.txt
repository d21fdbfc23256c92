siftdb_add_layer(c
  batch.cc
  boundary.cc
  db.cc
  filter.cc
  iterator.cc
  options.cc
)
