// Searches for cliffs, one seed after another, until the time is up. Prints a line for each.
//
//   siftdb_cliffs DURATION [SEED]      for example: siftdb_cliffs 20m
//
// Exits with 0 if it finds none, 1 if it does, 2 on bad usage.

#include <cstdint>
#include <iostream>
#include <random>
#include <span>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "tests/cliffs/judge.h"
#include "tests/cliffs/scenario.h"

namespace siftdb::test {
namespace {

bool IsSmooth(uint64_t seed) {
  // Printed first, so that a crash or a hang leaves its seed behind too.
  std::cerr << "seed " << seed << '\n';
  const auto cliffs = FindCliffs(Scenario::FromSeed(seed));
  if (!cliffs.ok()) {
    std::cout << "FAILED with seed " << seed << ": " << cliffs.status() << '\n';
    return false;
  }
  for (const std::string& cliff : *cliffs) std::cout << cliff << '\n';
  return cliffs->empty();
}

int Search(std::span<char*> arguments) {
  absl::Duration duration;
  uint64_t seed = std::random_device()();
  if (arguments.empty() || arguments.size() > 2 || !absl::ParseDuration(arguments[0], &duration) ||
      (arguments.size() == 2 && !absl::SimpleAtoi(arguments[1], &seed))) {
    std::cerr << "usage: siftdb_cliffs DURATION [SEED]\n"
                 "DURATION is like 90s or 20m; 0 runs one seed.\n";
    return 2;
  }
  const absl::Time end = absl::Now() + duration;
  uint64_t tried = 0;
  uint64_t failed = 0;
  do {
    failed += IsSmooth(seed + tried++) ? 0 : 1;
  } while (absl::Now() < end);
  std::cout << failed << " of " << tried << " seeds have a cliff\n";
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace siftdb::test

int main(int argc, char** argv) { return siftdb::test::Search(std::span(argv, argc).subspan(1)); }
