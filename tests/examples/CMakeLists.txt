siftdb_add_python_test(examples examples_test.py KVTOOL=$<TARGET_FILE:kvtool>
  DEMO=$<TARGET_FILE:siftdb_demo> QUICK_START=$<TARGET_FILE:quick_start>)
