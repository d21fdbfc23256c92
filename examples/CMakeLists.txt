add_executable(quick_start quick_start.cc)
target_link_libraries(quick_start PRIVATE siftdb_internal)

if(SIFTDB_BUILD_KVTOOL)
  add_executable(siftdb_demo demo.cc)
  target_link_libraries(siftdb_demo PRIVATE siftdb_text)
endif()
