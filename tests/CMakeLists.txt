find_package(GTest REQUIRED)
include(GoogleTest)

# Compiling is most of what the tests cost, and they spend their time in the library and in a few
# helpers. So their own code is not optimised, and shares one compiled copy of the large headers.
add_library(siftdb_test_headers OBJECT support/empty.cc)
target_link_libraries(siftdb_test_headers PRIVATE siftdb_internal GTest::gmock)
target_compile_options(siftdb_test_headers PRIVATE -O0)
target_precompile_headers(siftdb_test_headers PRIVATE
  <algorithm> <filesystem> <fstream> <future> <map> <random> <set> <thread>
  <absl/strings/str_cat.h> <absl/strings/str_format.h> <gmock/gmock.h> <siftdb/db.h>)

function(siftdb_compile_as_test target)
  target_link_libraries(${target} PRIVATE GTest::gmock)
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM siftdb_test_headers)
endfunction()

# siftdb_add_test(NAME SOURCE...) makes the program NAME_test and registers each test in it.
function(siftdb_add_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE siftdb_test_support GTest::gtest_main)
  siftdb_compile_as_test(${name}_test)
  siftdb_link_first(${name}_test siftdb siftdb_test_support)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 LABELS ${name})
endfunction()

add_subdirectory(support)
add_subdirectory(util)
add_subdirectory(filter)
add_subdirectory(memtable)
add_subdirectory(table)
add_subdirectory(db)
add_subdirectory(api)
add_subdirectory(features)
add_subdirectory(durability)
add_subdirectory(golden)
add_subdirectory(soak)
add_subdirectory(fuzz)
add_subdirectory(tools)
add_subdirectory(project)
