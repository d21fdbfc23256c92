# What the library needs. The tools, tests and benchmarks find their own extras.

find_package(Threads REQUIRED)
# A parent project may have built its own, and a program must not have two.
if(NOT TARGET absl::status)
  find_package(absl REQUIRED)
  # Newer ones ask for C++17, which a parent project of C alone cannot give. siftdb asks for more.
  get_directory_property(imported IMPORTED_TARGETS)
  set_property(TARGET ${imported} PROPERTY INTERFACE_COMPILE_FEATURES "")
endif()
include(cmake/siftdb-codecs.cmake)
if(siftdb_missing_codecs)
  message(FATAL_ERROR "${siftdb_missing_codecs}")
endif()

# xxHash is compiled in from its header, so that a short key hashes without a call.
find_path(SIFTDB_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(SIFTDB_FILTER_PUBLIC_LIBRARIES absl::status absl::statusor)
set(SIFTDB_FILTER_PRIVATE_LIBRARIES absl::flat_hash_set absl::strings)
set(SIFTDB_PUBLIC_LIBRARIES ${SIFTDB_FILTER_PUBLIC_LIBRARIES} absl::function_ref)
set(SIFTDB_PRIVATE_LIBRARIES ${SIFTDB_FILTER_PRIVATE_LIBRARIES}
  absl::btree absl::inlined_vector absl::node_hash_map absl::str_format
  siftdb::snappy siftdb::uring siftdb::zstd Threads::Threads)

# What a C++ compiler links and a C compiler does not, such as stdc++ and m.
set(SIFTDB_CXX_RUNTIME ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER SIFTDB_CXX_RUNTIME INCLUDE REGEX "c\\+\\+|^m$")
