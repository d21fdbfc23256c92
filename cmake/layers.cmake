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
  add_compile_options(-fsanitize=${SIFTDB_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SIFTDB_SANITIZE})
endif()

# One folder of the library: siftdb_add_layer(NAME SOURCE...) makes the target siftdb_NAME.
function(siftdb_add_layer name)
  add_library(siftdb_${name} OBJECT ${ARGN})
  target_link_libraries(siftdb_${name} PRIVATE siftdb_settings)
  set_target_properties(siftdb_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(siftdb_${name} PRIVATE -fno-semantic-interposition)
endfunction()
