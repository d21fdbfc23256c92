siftdb_add_test(harness harness_test.cc)
target_link_libraries(harness_test PRIVATE siftdb_bench)

# Tiny runs, which check every answer and no time.
foreach(program awkward_siftdb feature_benchmark filter_rates filter_speed)
  add_test(NAME bench.${program} COMMAND ${program} --keys=10000)
endforeach()
add_test(NAME bench.filter_benchmark
         COMMAND filter_benchmark --keys=10000 --benchmark_min_time=0.001)
foreach(suite core extras dedup calls scale)
  add_test(NAME bench.${suite} COMMAND compare_siftdb --suite=${suite} --keys=10000)
endforeach()
