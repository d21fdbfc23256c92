if(NOT TARGET siftdb-leveldb)
  return()
endif()
find_library(SIFTDB_LEVELDB_LIBRARY leveldb REQUIRED)
add_library(real_leveldb INTERFACE)
target_include_directories(real_leveldb SYSTEM INTERFACE ${SIFTDB_LEVELDB_INCLUDE_DIR})
target_link_libraries(real_leveldb INTERFACE ${SIFTDB_LEVELDB_LIBRARY})

# leveldb_add_objects(NAME SOURCE...) compiles against LevelDB's headers, for either library.
function(leveldb_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE
    $<TARGET_PROPERTY:siftdb_settings,INTERFACE_COMPILE_OPTIONS> -O0)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${SIFTDB_LEVELDB_INCLUDE_DIR})
endfunction()

# What both libraries do. That LevelDB passes shows that the tests expect the right things.
leveldb_add_objects(leveldb_contract c_calls_test.cc database_test.cc env_test.cc helpers_test.cc)
target_link_libraries(leveldb_contract PUBLIC GTest::gmock GTest::gtest_main)
add_executable(leveldb_real_test)
target_link_libraries(leveldb_real_test PRIVATE leveldb_contract real_leveldb)
add_test(NAME leveldb.contract_on_leveldb COMMAND leveldb_real_test)

leveldb_add_objects(leveldb_differences differences_test.cc)
target_link_libraries(leveldb_differences PUBLIC GTest::gmock)
add_executable(leveldb_test)
target_link_libraries(leveldb_test PRIVATE leveldb_contract leveldb_differences siftdb::leveldb)
add_test(NAME leveldb.contract_and_differences COMMAND leveldb_test)

leveldb_add_objects(leveldb_random random_program.cc)
add_executable(leveldb_random_real)
target_link_libraries(leveldb_random_real PRIVATE leveldb_random real_leveldb)
add_executable(leveldb_random_linked)
target_link_libraries(leveldb_random_linked PRIVATE leveldb_random siftdb::leveldb)

if(TARGET siftdb_bench)
  add_executable(leveldb_drop_in ${PROJECT_SOURCE_DIR}/bench/leveldb_drop_in.cc)
  target_link_libraries(leveldb_drop_in PRIVATE siftdb_bench real_leveldb)
  set_target_properties(leveldb_drop_in PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  add_dependencies(leveldb_drop_in siftdb-leveldb)
endif()

# A sanitizer needs to be loaded before any library.
if(SIFTDB_SANITIZE)
  return()
endif()
set(drop_in DROP_IN=$<TARGET_FILE:siftdb-leveldb>)
siftdb_add_python_test(leveldb.same_answers same_answers_test.py ${drop_in}
  LEVELDB=${SIFTDB_LEVELDB_LIBRARY} CONTRACT=$<TARGET_FILE:leveldb_real_test>
  RANDOM_REAL=$<TARGET_FILE:leveldb_random_real> RANDOM_LINKED=$<TARGET_FILE:leveldb_random_linked>)
if(SIFTDB_BUILD_KVTOOL)
  siftdb_add_python_test(leveldb.plyvel plyvel_test.py ${drop_in} KVTOOL=$<TARGET_FILE:kvtool>)
endif()
if(TARGET leveldb_drop_in)
  add_test(NAME leveldb.benchmark COMMAND ${SIFTDB_PYTHON} -B
    ${PROJECT_SOURCE_DIR}/bench/leveldb_drop_in.py --build ${PROJECT_BINARY_DIR} --keys 1000 --runs 1)
endif()
