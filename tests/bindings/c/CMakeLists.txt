# Both kinds are tested in any build: this one by the checks of its symbols, and from Python.
siftdb_add_library(siftdb_shared TYPE SHARED LAYERS ${SIFTDB_LAYERS})
target_link_libraries(siftdb_shared PRIVATE ${SIFTDB_PUBLIC_LIBRARIES} ${SIFTDB_PRIVATE_LIBRARIES})
set_target_properties(siftdb_shared PROPERTIES OUTPUT_NAME siftdb)

add_executable(c_test
  check.c family_test.c filter_test.c fruit.c history_test.c main.c released.c store_test.c
  upkeep_test.c values_test.c)
set_target_properties(c_test PROPERTIES
  C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF UNITY_BUILD OFF)
target_compile_options(c_test PRIVATE
  $<TARGET_PROPERTY:siftdb_settings,INTERFACE_COMPILE_OPTIONS> -pedantic -Wstrict-prototypes)
target_include_directories(c_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(c_test PRIVATE siftdb::siftdb)
foreach(suite store families values history upkeep filters)
  add_test(NAME c.${suite} COMMAND c_test ${suite})
endforeach()
siftdb_add_python_test(c.twins twins_test.py)

# A sanitizer stops the program when memory runs out, and needs to be loaded before any library.
if(NOT SIFTDB_SANITIZE)
  add_test(NAME c.memory COMMAND c_test memory)
  siftdb_add_python_test(c.shared shared_test.py LIBRARY=$<TARGET_FILE:siftdb_shared>)
endif()
