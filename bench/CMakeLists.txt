option(SIFTDB_BENCH_PEERS "Build the comparison's programs for RocksDB, LevelDB and LMDB" OFF)
set(SIFTDB_ROCKSDB_PREFIX "" CACHE PATH "A conda environment to take RocksDB from")

find_package(benchmark 1.7 REQUIRED)

# Shared by every engine's program, so it links neither siftdb nor Snappy.
add_library(siftdb_bench STATIC
  compare/core_suite.cc compare/dedup_suite.cc compare/driver.cc compare/extras_suite.cc
  compare/fixture.cc compare/timing.cc compare/trial.cc
  support/flags.cc support/system.cc
  workload/dataset.cc workload/keys.cc workload/values.cc workload/ycsb.cc)
# Compiled alone, so that its flags are linked only into the programs that call it.
set_source_files_properties(compare/driver.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_features(siftdb_bench PUBLIC cxx_std_20)
target_compile_options(siftdb_bench PUBLIC
  $<TARGET_PROPERTY:siftdb_settings,INTERFACE_COMPILE_OPTIONS>)
target_include_directories(siftdb_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(siftdb_bench SYSTEM PRIVATE ${SIFTDB_XXHASH_INCLUDE_DIR})
target_link_libraries(siftdb_bench PUBLIC
  absl::flags absl::flags_parse absl::function_ref absl::statusor absl::str_format absl::strings
  Threads::Threads)

add_executable(compare_siftdb
  engines/filter_floor.cc engines/siftdb_calls.cc engines/siftdb_main.cc engines/siftdb_scale.cc)
target_link_libraries(compare_siftdb PRIVATE siftdb_bench siftdb_engine)

add_executable(filter_benchmark
  features/scratch_database.cc filters/key_files.cc filters/main.cc filters/missing_keys.cc
  filters/three_ways.cc)
target_link_libraries(filter_benchmark PRIVATE siftdb_bench siftdb_engine benchmark::benchmark)

add_executable(feature_benchmark
  features/admission.cc features/filter_budget.cc features/filters.cc
  features/main.cc features/memory.cc features/range_deletions.cc features/report.cc
  features/scratch_database.cc features/tables.cc)
target_link_libraries(feature_benchmark PRIVATE siftdb_bench siftdb_engine)

# With one engine's `Database`, this makes a program.
add_library(siftdb_awkward OBJECT
  awkward/compaction_workloads.cc awkward/dead_key_workloads.cc awkward/experiment.cc
  awkward/large_value_workloads.cc awkward/main.cc awkward/scale_workloads.cc
  awkward/sharing_workloads.cc)
target_link_libraries(siftdb_awkward PUBLIC siftdb_bench)
add_executable(awkward_siftdb awkward/siftdb_database.cc)
target_link_libraries(awkward_siftdb PRIVATE siftdb_awkward siftdb_engine)

add_subdirectory(library)

if(SIFTDB_BENCH_PEERS)
  include(peers.cmake)
endif()
