siftdb_add_test(tools io/input_test.cc load/build_database_test.cc load/sorter_test.cc
  salvage/stored_file_test.cc salvage/unlisted_records_test.cc)
target_link_libraries(tools_test PRIVATE siftdb_records)

add_executable(make_database kvtool/make_database.cc)
target_link_libraries(make_database PRIVATE siftdb_engine)
siftdb_compile_as_test(make_database)
siftdb_link_first(make_database siftdb_engine)

foreach(name catalog database dump family filter formats history load looking manners repair table values)
  siftdb_add_python_test(tools.${name} kvtool/${name}_test.py
    KVTOOL=$<TARGET_FILE:kvtool> MAKE_DATABASE=$<TARGET_FILE:make_database>)
endforeach()
siftdb_add_python_test(tools.packages packages_test.py)

add_subdirectory(import)
