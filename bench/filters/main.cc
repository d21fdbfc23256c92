// What Bloom filters save, measured with Google Benchmark.

#include <benchmark/benchmark.h>

#include <iostream>

#include "bench/filters/benchmarks.h"
#include "bench/support/flags.h"
#include "util/filter/bloom.h"

namespace {

constexpr char kUsage[] =
    "filter_benchmark [--keys=COUNT] [--shape=numbers|binary|prefixed|mixed] [--dir=DIR]\n"
    "takes Google Benchmark's flags too:\n";

}  // namespace

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  benchmark::Initialize(&argc, argv, [] {
    std::cout << kUsage << std::flush;
    benchmark::PrintDefaultHelp();
  });
  const bench::Settings settings = bench::ParseFlags(argc, argv, kUsage);

  benchmark::AddCustomContext("keys", std::to_string(settings.keys));
  benchmark::AddCustomContext("shape", settings.shape_name);
  benchmark::AddCustomContext("probe", std::string(Name(siftdb::internal::FastestProbeKind())));
  bench::RegisterMissingKeys(settings);
  bench::RegisterThreeWays(settings);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // they own the files
  benchmark::Shutdown();
}
