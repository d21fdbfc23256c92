siftdb_add_layer(filter
  bloom.cc
  bloom_probe.cc
  draw_shards.cc
  hash_filter.cc
  ribbon.cc
  ribbon_solver.cc
)
