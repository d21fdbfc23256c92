include(CMakeFindDependencyMacro)
find_dependency(absl)
include(${CMAKE_CURRENT_LIST_DIR}/siftdb-filter-targets.cmake)

# find_package(siftdb COMPONENTS filter) gives siftdb::filter alone, which needs only Abseil.
if(NOT "${siftdb_FIND_COMPONENTS}" STREQUAL "filter")
  find_dependency(Threads)
  find_dependency(Snappy)
  find_dependency(zstd)
  include(${CMAKE_CURRENT_LIST_DIR}/siftdb-targets.cmake)
endif()
