siftdb_add_layer(util
  base/clock.cc
  base/compression.cc
  base/process.cc
  base/status.cc
  cache/block_cache.cc
  cache/descriptor_cache.cc
  cache/memory_ledger.cc
  cache/value_cache.cc
  fs/file_system.cc
  fs/memory_file_system.cc
  fs/posix/descriptor.cc
  fs/posix/directory.cc
  fs/posix/mapped_window.cc
  fs/posix/read_queue.cc
  fs/posix/readable_file.cc
  fs/posix/writable_file.cc
  kv/expiry_forecast.cc
  kv/key_index.cc
  kv/range_tombstones.cc
  memory/arena.cc
  memory/frame_pool.cc
  memory/heap_footprint.cc
  memory/heap_trim.cc
  memory/spare_pages.cc
  sync/hazard.cc
  sync/thread_pool.cc
)

# Compiled alone, since the header of liburing defines macros with everyday names.
set_source_files_properties(fs/posix/read_queue.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The part that the filters need, which siftdb::filter takes without the rest.
siftdb_add_layer(basics memory/aligned_buffer.cc base/envelope.cc)
add_subdirectory(filter)
