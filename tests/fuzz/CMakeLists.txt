option(SIFTDB_FUZZ "Build the libFuzzer program; needs Clang" OFF)

add_library(siftdb_fuzz_targets STATIC
  db_targets.cc filter_targets.cc history_targets.cc manifest_targets.cc public_targets.cc
  table_targets.cc targets.cc value_file_targets.cc
  # Otherwise it is built only with kvtool.
  ${PROJECT_SOURCE_DIR}/db/recovery/salvage/unlisted_records.cc)
target_link_libraries(siftdb_fuzz_targets PUBLIC
  siftdb_log_bytes siftdb_manifest_samples siftdb_table_bytes)
target_compile_options(siftdb_fuzz_targets PRIVATE -O1)

siftdb_add_test(fuzz targets_test.cc)
target_link_libraries(fuzz_test PRIVATE siftdb_fuzz_targets)

if(SIFTDB_FUZZ)
  # The other programs get the coverage hooks, as empty functions, from the sanitizer's runtime.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT SIFTDB_SANITIZE MATCHES "address")
    message(FATAL_ERROR "SIFTDB_FUZZ needs Clang and -DSIFTDB_SANITIZE=address,undefined")
  endif()
  # The targets too, since some decoders are inline. Tracing comparisons would slow every test of the
  # build, and the targets start from valid files, so they have no magic number to find.
  foreach(layer ${SIFTDB_LAYERS} fuzz_targets)
    target_compile_options(siftdb_${layer} PRIVATE
      -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls)
  endforeach()

  add_executable(siftdb_fuzz fuzzer_main.cc)
  target_link_libraries(siftdb_fuzz PRIVATE siftdb_fuzz_targets)
  target_link_options(siftdb_fuzz PRIVATE -fsanitize=fuzzer)
endif()
