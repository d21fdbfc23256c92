siftdb_add_python_test(cmake.layers layers_test.py)

# A library built for a sanitizer does not link into a plain program.
if(SIFTDB_BUILD_KVTOOL AND SIFTDB_INSTALL AND NOT SIFTDB_SANITIZE)
  foreach(name install requirements subproject)
    siftdb_add_python_test(cmake.${name} ${name}_test.py BUILD_DIR=${PROJECT_BINARY_DIR})
  endforeach()
endif()

# Never built here: this only gives clang-tidy and editors a command for the files.
add_library(outside_sources OBJECT EXCLUDE_FROM_ALL outside/main.cc outside_filter/main.cc)
if(TARGET siftdb-leveldb)
  target_sources(outside_sources PRIVATE outside/leveldb_main.cc)
  target_include_directories(outside_sources SYSTEM PRIVATE ${SIFTDB_LEVELDB_INCLUDE_DIR})
endif()
set_target_properties(outside_sources PROPERTIES UNITY_BUILD OFF)
target_link_libraries(outside_sources PRIVATE siftdb_engine)
