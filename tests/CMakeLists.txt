find_package(GTest REQUIRED)
include(GoogleTest)

# siftdb_add_test(NAME SOURCE...) makes the program NAME_test and registers each test in it.
function(siftdb_add_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE siftdb_test_support GTest::gtest_main)
  # Tests spend their time in the library; optimising them harder only slows the build.
  target_compile_options(${name}_test PRIVATE -O1)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 LABELS ${name})
endfunction()

add_subdirectory(support)
add_subdirectory(util)
add_subdirectory(memtable)
add_subdirectory(table)
add_subdirectory(db)
add_subdirectory(api)
add_subdirectory(durability)
add_subdirectory(golden)
add_subdirectory(soak)
add_subdirectory(fuzz)
add_subdirectory(tools)
add_subdirectory(project)
