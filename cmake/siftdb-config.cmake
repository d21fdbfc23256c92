include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(absl)
find_dependency(Snappy)
find_dependency(zstd)

include(${CMAKE_CURRENT_LIST_DIR}/siftdb-targets.cmake)
