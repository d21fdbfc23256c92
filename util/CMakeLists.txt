siftdb_add_layer(util
  arena.cc
  block_cache.cc
  clock.cc
  compression.cc
  descriptor_cache.cc
  expiry_forecast.cc
  file_system.cc
  frame_pool.cc
  hazard.cc
  key_index.cc
  memory_file_system.cc
  memory_ledger.cc
  posix/descriptor.cc
  posix/directory.cc
  posix/readable_file.cc
  posix/writable_file.cc
  process.cc
  range_deletions.cc
  status.cc
  thread_pool.cc
)

# The part that the filters need, which siftdb::filter takes without the rest.
siftdb_add_layer(basics aligned_buffer.cc envelope.cc)
add_subdirectory(filter)
