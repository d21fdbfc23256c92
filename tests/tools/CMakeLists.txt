if(NOT SIFTDB_BUILD_KVTOOL)
  return()
endif()

siftdb_add_test(tools input_test.cc)
target_link_libraries(tools_test PRIVATE siftdb_text)

add_executable(make_database make_database.cc)
target_link_libraries(make_database PRIVATE siftdb_internal)
siftdb_compile_as_test(make_database)
siftdb_link_first(make_database siftdb)

# These run the built programs from outside.
set(suites database filter formats load looking manners packages repair table)
set(programs KVTOOL=$<TARGET_FILE:kvtool> MAKE_DATABASE=$<TARGET_FILE:make_database>)
if(SIFTDB_BUILD_EXTRAS)
  list(APPEND suites examples)
  list(APPEND programs DEMO=$<TARGET_FILE:siftdb_demo> QUICK_START=$<TARGET_FILE:quick_start>)
endif()
foreach(name IN LISTS suites)
  add_test(NAME tools.${name} COMMAND python3 -B -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(tools.${name} PROPERTIES ENVIRONMENT "${programs}" TIMEOUT 600 LABELS tools)
endforeach()
