# A user's project. It names no language level and no other package: siftdb::siftdb carries both.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES CXX)

find_package(siftdb REQUIRED)

add_executable(outside main.cc)
target_link_libraries(outside PRIVATE siftdb::siftdb)
