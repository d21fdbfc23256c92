# At configuration, so that clang-tidy finds the result in a tree that was never built.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  extract_samples.py ../support/pages.py ../../docs/using.md ../../docs/filters.md
  ../../docs/transactions.md ../../docs/changes.md)
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
          ${SIFTDB_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/extract_samples.py manual_samples.inc
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)

siftdb_add_test(manual manual_test.cc)
target_include_directories(manual_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(manual_test PRIVATE siftdb_api_fixtures)

siftdb_add_python_test(docs.pages pages_test.py)

# The programs are tested under the sanitizers elsewhere; these tests are about the pages.
if(SIFTDB_BUILD_KVTOOL AND NOT SIFTDB_SANITIZE)
  siftdb_add_python_test(docs.table_reader table_reader_test.py KVTOOL=$<TARGET_FILE:kvtool>)
  siftdb_add_python_test(docs.database_reader database_reader_test.py KVTOOL=$<TARGET_FILE:kvtool>)
  if(SIFTDB_BUILD_EXTRAS)
    siftdb_add_python_test(docs.commands commands_test.py BUILD_DIR=${PROJECT_BINARY_DIR})
  endif()
endif()
