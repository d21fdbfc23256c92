# find_package(siftdb) gives siftdb::siftdb and siftdb::filter, and each is a component. With
# COMPONENTS filter it gives that alone, which needs only Abseil.

foreach(siftdb_component IN LISTS siftdb_FIND_COMPONENTS)
  set(siftdb_${siftdb_component}_FOUND FALSE)
  if(siftdb_FIND_REQUIRED_${siftdb_component} AND NOT siftdb_component MATCHES "^(siftdb|filter)$")
    set(siftdb_NOT_FOUND_MESSAGE
        "siftdb has no component \"${siftdb_component}\"; it has \"siftdb\" and \"filter\".")
    set(siftdb_FOUND FALSE)
    return()
  endif()
endforeach()

include(CMakeFindDependencyMacro)
find_dependency(absl)
include(${CMAKE_CURRENT_LIST_DIR}/siftdb-filter-targets.cmake)
set(siftdb_filter_FOUND TRUE)

if(NOT "${siftdb_FIND_COMPONENTS}" STREQUAL "filter")
  find_dependency(Threads)
  include(${CMAKE_CURRENT_LIST_DIR}/siftdb-codecs.cmake)
  if(siftdb_missing_codecs)
    set(siftdb_NOT_FOUND_MESSAGE "${siftdb_missing_codecs}")
    set(siftdb_FOUND FALSE)
    return()
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/siftdb-targets.cmake)
  set(siftdb_siftdb_FOUND TRUE)
endif()
