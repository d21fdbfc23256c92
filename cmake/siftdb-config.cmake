include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(absl)
find_dependency(Snappy)

include(${CMAKE_CURRENT_LIST_DIR}/siftdb-targets.cmake)
