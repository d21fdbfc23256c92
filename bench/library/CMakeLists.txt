add_executable(filter_rates rates.cc)
add_executable(filter_speed speed.cc)
foreach(program filter_rates filter_speed)
  target_link_libraries(${program} PRIVATE siftdb_bench siftdb_engine)
endforeach()

# Debian's libbloom-dev joins the comparison if it is installed.
find_library(SIFTDB_LIBBLOOM bloom)
find_path(SIFTDB_LIBBLOOM_INCLUDE_DIR bloom.h)
if(SIFTDB_LIBBLOOM AND SIFTDB_LIBBLOOM_INCLUDE_DIR)
  target_compile_definitions(filter_speed PRIVATE SIFTDB_HAVE_LIBBLOOM)
  target_include_directories(filter_speed SYSTEM PRIVATE ${SIFTDB_LIBBLOOM_INCLUDE_DIR})
  target_link_libraries(filter_speed PRIVATE ${SIFTDB_LIBBLOOM})
endif()
