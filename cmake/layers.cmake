# The settings that all of the project's own code is compiled with. None reaches a user's targets.
add_library(siftdb_settings INTERFACE)
target_compile_features(siftdb_settings INTERFACE cxx_std_20)
target_include_directories(siftdb_settings INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(siftdb_settings SYSTEM INTERFACE ${SIFTDB_XXHASH_INCLUDE_DIR})
target_link_libraries(siftdb_settings INTERFACE
  ${SIFTDB_PUBLIC_LIBRARIES} ${SIFTDB_PRIVATE_LIBRARIES})
target_compile_options(siftdb_settings INTERFACE
  -Wall -Wextra $<$<CXX_COMPILER_ID:Clang>:-Wthread-safety> $<$<BOOL:${SIFTDB_WERROR}>:-Werror>)

if(SIFTDB_SANITIZE)
  # The three checks left out are much of UBSan's cost, and mostly repeat AddressSanitizer's.
  add_compile_options(-fsanitize=${SIFTDB_SANITIZE} -fno-sanitize=null,object-size,vptr
                      -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SIFTDB_SANITIZE})
endif()

# Most of a source file's cost is parsing its headers, so files are compiled a few at a time.
# -DCMAKE_UNITY_BUILD=OFF compiles each alone.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

# One folder of the library: siftdb_add_layer(NAME SOURCE...) makes the target siftdb_NAME.
function(siftdb_add_layer name)
  add_library(siftdb_${name} OBJECT ${ARGN})
  target_link_libraries(siftdb_${name} PRIVATE siftdb_settings)
  set_target_properties(siftdb_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Exceptions, whatever a parent project has chosen: that is how a thread fails to start.
  target_compile_options(siftdb_${name} PRIVATE -fno-semantic-interposition -fexceptions)
endfunction()

# siftdb_add_library(TARGET [TYPE add_library's options...] LAYERS layer...)
function(siftdb_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TYPE;LAYERS")
  list(TRANSFORM arg_LAYERS REPLACE ".+" "$<TARGET_OBJECTS:siftdb_\\0>" OUTPUT_VARIABLE objects)
  add_library(${target} ${arg_TYPE} ${objects})
  # A project that has not enabled C++ could not meet the requirement, and need not.
  target_compile_features(${target} PUBLIC $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # CMake adds the runtime by itself only in a project that has enabled C++.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    list(TRANSFORM SIFTDB_CXX_RUNTIME REPLACE ".+" "$<$<LINK_LANGUAGE:C>:\\0>" OUTPUT_VARIABLE runtime)
    target_link_libraries(${target} INTERFACE ${runtime})
  endif()

  # The soname changes with each version that C++ programs must be recompiled for.
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1
                                             LINK_DEPENDS ${exports})
  # Never unloaded, since threads that have read from a database call into it as they end.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
endfunction()

# Of the copies of an inline function, the linker keeps the first. So in a program that is not
# optimised, siftdb_link_first(PROGRAM LIBRARY...) keeps those libraries as fast as they were built.
function(siftdb_link_first program)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
  list(JOIN files "," files)
  target_link_options(${program} PRIVATE "LINKER:--whole-archive,${files},--no-whole-archive")
  target_link_libraries(${program} PRIVATE ${ARGN})
endfunction()
