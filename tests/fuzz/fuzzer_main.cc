// One libFuzzer program for all the targets. libFuzzer leaves flags with two dashes to us:
//
//   siftdb_fuzz --list
//   siftdb_fuzz --target=NAME --write-seeds=FOLDER
//   siftdb_fuzz --target=NAME [LIBFUZZER_FLAG...] FOLDER|FILE...

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <span>

#include "tests/fuzz/targets.h"

namespace siftdb::test {
namespace {

FuzzTarget chosen_target;
uint64_t input_count = 0;
uint64_t accepted_count = 0;

// What follows `flag` in the argument that starts with it.
std::optional<std::string_view> FindFlag(std::span<char*> arguments, std::string_view flag) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(flag)) return argument.substr(flag.size());
  }
  return std::nullopt;
}

void WriteSeeds(const FuzzTarget& target, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  int number = 0;
  for (const std::string& seed : target.seeds()) {
    std::ofstream file(folder / ("seed-" + std::to_string(number++)), std::ios::binary);
    file << seed << std::flush;
    Require(file.good(), "the seed is written");
  }
}

// Returns only if there is fuzzing to do.
void ChooseTarget(std::span<char*> arguments) {
  const std::vector<FuzzTarget> targets = AllFuzzTargets();
  if (FindFlag(arguments, "--list").has_value()) {
    for (const FuzzTarget& target : targets) std::cout << target.name << '\n';
    std::exit(0);
  }
  const std::string_view name = FindFlag(arguments, "--target=").value_or("");
  const auto target = std::find_if(targets.begin(), targets.end(),
                                   [&](const FuzzTarget& each) { return each.name == name; });
  if (target == targets.end()) {
    std::cerr << "Give --target=NAME, with a name that --list prints.\n";
    std::exit(2);
  }
  if (const auto folder = FindFlag(arguments, "--write-seeds=")) {
    WriteSeeds(*target, *folder);
    std::exit(0);
  }
  chosen_target = *target;
  std::atexit([] { std::cerr << "accepted " << accepted_count << " of " << input_count << '\n'; });
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  ChooseTarget({*argv, static_cast<size_t>(*argc)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ++input_count;
  accepted_count += chosen_target.run({reinterpret_cast<const char*>(data), size}) ? 1 : 0;
  return 0;
}

}  // namespace siftdb::test
