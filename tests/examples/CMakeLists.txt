siftdb_add_python_test(examples examples_test.py KVTOOL=$<TARGET_FILE:kvtool>
  DEMO=$<TARGET_FILE:siftdb_demo> QUICK_START=$<TARGET_FILE:quick_start>)

add_executable(busy_writer busy_writer.cc)
target_link_libraries(busy_writer PRIVATE siftdb_engine)
siftdb_compile_as_test(busy_writer)
siftdb_add_python_test(examples.replica replica_test.py KVTOOL=$<TARGET_FILE:kvtool>
  BUSY_WRITER=$<TARGET_FILE:busy_writer> REPLICA=$<TARGET_FILE:replica>)
