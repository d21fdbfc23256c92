siftdb_add_python_test(cmake.layers layers_test.py)

# A library built for a sanitizer or a fuzzer does not link into a plain program.
if(SIFTDB_BUILD_KVTOOL AND NOT SIFTDB_SANITIZE AND NOT SIFTDB_FUZZ)
  add_test(NAME project.install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh
    ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} -G ${CMAKE_GENERATOR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}
    -Dabsl_DIR=${absl_DIR} -DSnappy_DIR=${Snappy_DIR} -Dzstd_DIR=${zstd_DIR})
endif()

# Never built here: this only gives clang-tidy and editors a command for the files.
add_library(outside_sources OBJECT EXCLUDE_FROM_ALL outside/main.cc outside_filter/main.cc)
set_target_properties(outside_sources PROPERTIES UNITY_BUILD OFF)
target_link_libraries(outside_sources PRIVATE siftdb_engine)
