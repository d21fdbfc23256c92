find_package(GTest REQUIRED)
include(GoogleTest)
enable_language(C)
# The system's own, which sees the modules that the system's packages install.
find_program(SIFTDB_PYTHON python3 HINTS /usr/bin REQUIRED)

# Compiling is most of what the tests cost, and they spend their time in the library and in a few
# helpers. So their own code is not optimised, and shares one compiled copy of the large headers.
add_library(siftdb_test_headers OBJECT support/empty.cc)
target_link_libraries(siftdb_test_headers PRIVATE siftdb_engine GTest::gmock)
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
  siftdb_link_first(${name}_test siftdb_engine siftdb_test_support)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 LABELS ${name})
endfunction()

# siftdb_add_python_test(NAME FILE [VARIABLE=VALUE...]) runs a unittest module, in its folder and
# with that environment.
function(siftdb_add_python_test name file)
  cmake_path(GET file STEM module)
  cmake_path(GET file PARENT_PATH folder)
  add_test(NAME ${name} COMMAND ${SIFTDB_PYTHON} -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support SANITIZE=${SIFTDB_SANITIZE}
                  ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

add_subdirectory(support)

# One for each folder of the source.
add_subdirectory(util)
add_subdirectory(memtable)
add_subdirectory(table)
add_subdirectory(db)
add_subdirectory(bindings/c)
if(SIFTDB_BUILD_BINDINGS)
  add_subdirectory(bindings/leveldb)
  add_subdirectory(bindings/valkey)
endif()
add_subdirectory(cmake)
add_subdirectory(docs)
if(SIFTDB_BUILD_KVTOOL)
  add_subdirectory(tools)
endif()
if(SIFTDB_BUILD_EXTRAS)
  add_subdirectory(bench)
endif()
if(SIFTDB_BUILD_EXTRAS AND SIFTDB_BUILD_KVTOOL)
  add_subdirectory(examples)
endif()

# These cut across the folders.
add_subdirectory(cliffs)
add_subdirectory(fuzz)
add_subdirectory(golden)
add_subdirectory(soak)
