# A user's project that wants only the filters, on a machine that has neither codec.
cmake_minimum_required(VERSION 3.21)
project(outside_filter LANGUAGES CXX)

set(CMAKE_DISABLE_FIND_PACKAGE_Snappy ON)
set(CMAKE_DISABLE_FIND_PACKAGE_zstd ON)
set(CMAKE_FIND_LIBRARY_SUFFIXES .none)
find_package(siftdb REQUIRED COMPONENTS filter)

add_executable(outside_filter main.cc)
target_link_libraries(outside_filter PRIVATE siftdb::filter)
