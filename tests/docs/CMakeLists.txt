# At configuration, so that clang-tidy finds the result in a tree that was never built.
set(manual ${PROJECT_SOURCE_DIR}/docs/using.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual} extract_samples.py)
execute_process(
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/extract_samples.py ${manual} manual_samples.inc
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)

siftdb_add_test(manual manual_test.cc)
target_include_directories(manual_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(manual_test PRIVATE siftdb_api_fixtures)

# The programs are tested under the sanitizers elsewhere; these tests are about the pages.
if(SIFTDB_BUILD_KVTOOL AND NOT SIFTDB_SANITIZE)
  siftdb_add_python_test(docs.table_reader table_reader_test.py KVTOOL=$<TARGET_FILE:kvtool>)
endif()
