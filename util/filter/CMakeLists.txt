siftdb_add_layer(filter
  bloom.cc
  bloom_probe.cc
)
