# What the library needs. The tools, tests and benchmarks find their own extras.

find_package(Threads REQUIRED)
# A parent project may have built its own, and a program must not have two.
if(NOT TARGET absl::status)
  find_package(absl REQUIRED)
endif()
find_package(Snappy REQUIRED)
find_package(zstd REQUIRED)
if(TARGET zstd::libzstd_shared)
  set(zstd_library zstd::libzstd_shared)
else()
  set(zstd_library zstd::libzstd_static)
endif()

# xxHash is compiled in from its header, so that a short key hashes without a call.
find_path(SIFTDB_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(SIFTDB_FILTER_PUBLIC_LIBRARIES absl::status absl::statusor)
set(SIFTDB_FILTER_PRIVATE_LIBRARIES absl::flat_hash_set absl::strings)
set(SIFTDB_PUBLIC_LIBRARIES ${SIFTDB_FILTER_PUBLIC_LIBRARIES} absl::function_ref)
set(SIFTDB_PRIVATE_LIBRARIES ${SIFTDB_FILTER_PRIVATE_LIBRARIES}
  absl::inlined_vector absl::str_format Snappy::snappy ${zstd_library} Threads::Threads)
