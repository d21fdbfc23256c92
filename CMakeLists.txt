cmake_minimum_required(VERSION 3.21)

file(STRINGS include/siftdb/version.h version REGEX "define SIFTDB_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(siftdb VERSION ${version} LANGUAGES CXX
        DESCRIPTION "An embedded key-value store that answers misses from its filters")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
endif()
option(SIFTDB_BUILD_KVTOOL "Build kvtool" ${PROJECT_IS_TOP_LEVEL})
option(SIFTDB_INSTALL "Install siftdb, and offer a Debian package" ${PROJECT_IS_TOP_LEVEL})
option(SIFTDB_WERROR "Treat warnings as errors" OFF)
set(SIFTDB_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

add_subdirectory(util)
add_subdirectory(memtable)
add_subdirectory(table)
add_subdirectory(db)
add_subdirectory(bindings/c)
set(SIFTDB_LAYERS basics util filter memtable table db c)

siftdb_add_library(siftdb LAYERS ${SIFTDB_LAYERS})
target_link_libraries(siftdb PUBLIC ${SIFTDB_PUBLIC_LIBRARIES} PRIVATE ${SIFTDB_PRIVATE_LIBRARIES})
add_library(siftdb::siftdb ALIAS siftdb)

# <siftdb/filter.h> alone, for programs that need no database.
siftdb_add_library(siftdb-filter LAYERS basics filter)
target_link_libraries(siftdb-filter
  PUBLIC ${SIFTDB_FILTER_PUBLIC_LIBRARIES} PRIVATE ${SIFTDB_FILTER_PRIVATE_LIBRARIES})
set_target_properties(siftdb-filter PROPERTIES EXPORT_NAME filter)
add_library(siftdb::filter ALIAS siftdb-filter)

# For the project's own programs, which also call what a shared library hides.
siftdb_add_library(siftdb_engine TYPE STATIC EXCLUDE_FROM_ALL LAYERS ${SIFTDB_LAYERS})
target_link_libraries(siftdb_engine PUBLIC siftdb_settings)

if(SIFTDB_INSTALL)
  include(cmake/install.cmake)
endif()
if(SIFTDB_BUILD_KVTOOL)
  add_subdirectory(db/admin)
  add_subdirectory(tools)
endif()
if(SIFTDB_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/debian_package.cmake)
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
