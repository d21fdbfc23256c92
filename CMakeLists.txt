cmake_minimum_required(VERSION 3.21)
project(siftdb VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An embedded key-value store that answers misses from its filters")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
endif()
option(SIFTDB_BUILD_KVTOOL "Build kvtool" ${PROJECT_IS_TOP_LEVEL})
option(SIFTDB_WERROR "Treat warnings as errors" OFF)
set(SIFTDB_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

add_subdirectory(util)
add_subdirectory(memtable)
add_subdirectory(table)
add_subdirectory(db)

siftdb_add_library(siftdb NAME siftdb LAYERS basics util filter memtable table db)
target_link_libraries(siftdb PUBLIC ${SIFTDB_PUBLIC_LIBRARIES} PRIVATE ${SIFTDB_PRIVATE_LIBRARIES})

# <siftdb/filter.h> alone, for programs that need no database.
siftdb_add_library(siftdb-filter NAME filter LAYERS basics filter)
target_link_libraries(siftdb-filter
  PUBLIC absl::status absl::statusor PRIVATE absl::flat_hash_set absl::strings)

# For the project's own programs, which may also include the layers' headers.
add_library(siftdb_internal INTERFACE)
target_link_libraries(siftdb_internal INTERFACE siftdb siftdb_settings)

include(cmake/install.cmake)

if(SIFTDB_BUILD_KVTOOL)
  add_subdirectory(tools)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  option(SIFTDB_BUILD_EXTRAS "With the tests, build the examples and benchmarks" ON)
  if(SIFTDB_BUILD_EXTRAS)
    add_subdirectory(examples)
    add_subdirectory(bench)
  endif()
  add_subdirectory(tests)
endif()
