siftdb_add_layer(c
  backup.cc
  batch.cc
  boundary.cc
  call_options.cc
  change_feed.cc
  db.cc
  family.cc
  filter.cc
  filter_making.cc
  iterator.cc
  merge_operator.cc
  monitoring.cc
  numbers.cc
  options.cc
  reads.cc
  stored_options.cc
  table_file.cc
  transaction.cc
  writes.cc
)
# They share all of their headers.
set_target_properties(siftdb_c PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
