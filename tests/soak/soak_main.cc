// Loops the model workload, the thread checks, readers and random kills on real files, each round
// with a fresh seed and fresh options, until the time is up or a check fails.
//
//   siftdb_soak DURATION [SEED]      for example: siftdb_soak 20m
//
// The databases go under $TMPDIR. Exits with 0 if all is well, 1 on a failure, 2 on bad usage.

#include <array>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <span>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "tests/cliffs/judge.h"
#include "tests/cliffs/scenario.h"
#include "tests/soak/follower_check.h"
#include "tests/soak/kill_check.h"
#include "tests/soak/thread_checks.h"
#include "tests/support/model_generator.h"
#include "tests/support/model_workload.h"
#include "tests/support/temp_directory.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

using Totals = std::map<std::string, uint64_t>;

Options RandomOptions(ModelGenerator& random) {
  return {.write_buffer_size = kMinWriteBufferBytes << (random.OneIn(2) ? 0 : random.Below(7)),
          .block_cache_size = random.Below(random.OneIn(2) ? 64 << 10 : 8 << 20),
          .filter_bits_per_key = random.OneIn(5) ? 0 : static_cast<double>(random.Below(200)) / 10,
          .max_open_files = static_cast<int>(random.Below(8)),
          .map_log = !random.OneIn(3),
          .direct_reads = random.OneIn(8),
          .filter_kind = static_cast<FilterKind>(random.Below(4)),
          .prefix_length = random.OneIn(2) ? 0 : random.Below(12),
          .compression = static_cast<Compression>(random.Below(3)),
          .large_value_size = kMinLargeValueBytes << random.Below(8)};
}

absl::Status SoakModel(const Trial& trial, Totals& totals) {
  const ModelWorkload workload = {
      .seed = trial.seed,
      .steps = static_cast<int>(trial.rounds),
      .options = trial.options,
      .background = trial.seed % 3 == 0 ? Background::kInline : Background::kThreads};
  SIFTDB_ASSIGN_OR_RETURN(const ModelCoverage coverage, RunModelWorkload(trial.path, workload));
  totals["model flushes"] += coverage.flushes;
  totals["model compactions"] += coverage.compactions;
  totals["model reopenings"] += coverage.reopenings;
  return absl::OkStatus();
}

absl::Status SoakKills(const Trial& trial, Totals& totals) {
  SIFTDB_ASSIGN_OR_RETURN(const KillCounts counts, CheckKillsLoseNothing(trial));
  totals["kills"] += counts.kills;
  totals["kills inside Open"] += counts.kills_in_open;
  totals["batches that survived kills"] += counts.batches;
  return absl::OkStatus();
}

absl::Status SoakCliffs(const Trial& trial, Totals& /*totals*/) {
  for (uint64_t round = 0; round < trial.rounds; ++round) {
    SIFTDB_ASSIGN_OR_RETURN(const auto cliffs,
                            FindCliffs(Scenario::FromSeed(trial.seed * trial.rounds + round)));
    if (!cliffs.empty()) return absl::InternalError(cliffs.front());
  }
  return absl::OkStatus();
}

template <absl::Status (*Check)(const Trial&)>
absl::Status SoakThreads(const Trial& trial, Totals& /*totals*/) {
  return Check(trial);
}

struct Stage {
  const char* name;
  uint64_t rounds;
  absl::Status (*run)(const Trial&, Totals&);
};

constexpr std::array<Stage, 10> kStages = {{
    {"model steps", 20'000, SoakModel},
    {"PutIfAbsent races", 2000, SoakThreads<CheckOneRacerWins>},
    {"PutIfAbsent races with Put", 2000, SoakThreads<CheckPutIfAbsentAgainstPut>},
    {"PutIfAbsent races with Delete", 2000, SoakThreads<CheckPutIfAbsentAgainstDelete>},
    {"batch rounds beside readers", 3000, SoakThreads<CheckReadersSeeWholeBatches>},
    {"closes beside other calls", 10, SoakThreads<CheckCloseBesideOtherCalls>},
    {"read-only opens beside a writer", 200, SoakThreads<CheckReadersBesideAWriter>},
    {"checkpoints beside a writer", 50, SoakThreads<CheckCheckpointsBesideAWriter>},
    {"kill rounds", 30, SoakKills},
    {"mixes searched for cliffs", 20, SoakCliffs},
}};

bool SoakOneSeed(uint64_t seed, Totals& totals) {
  ModelGenerator random(seed);
  for (const Stage& stage : kStages) {
    const TempDirectory directory;
    const Trial trial = {.path = directory.path(),
                         .rounds = stage.rounds,
                         .seed = seed,
                         .options = RandomOptions(random),
                         .write_options = {.sync = random.OneIn(6)}};
    if (const absl::Status status = stage.run(trial, totals); !status.ok()) {
      std::cerr << "FAILED with seed " << seed << " in " << stage.name << ": " << status << '\n';
      return false;
    }
    totals[stage.name] += stage.rounds;
  }
  ++totals["seeds"];
  return true;
}

int Soak(std::span<char*> arguments) {
  absl::Duration duration;
  uint64_t seed = std::random_device()();
  if (arguments.empty() || arguments.size() > 2 || !absl::ParseDuration(arguments[0], &duration) ||
      (arguments.size() == 2 && !absl::SimpleAtoi(arguments[1], &seed))) {
    std::cerr << "usage: siftdb_soak DURATION [SEED]\n"
                 "DURATION is like 90s or 20m; 0 runs one seed.\n";
    return 2;
  }
  const absl::Time start = absl::Now();
  Totals totals;
  bool passed = true;
  do {
    // Printed first, so that a crash or a hang leaves its seed behind too.
    std::cerr << "seed " << seed << '\n';
    passed = SoakOneSeed(seed++, totals);
  } while (passed && absl::Now() - start < duration);

  for (const auto& [name, count] : totals) absl::PrintF("%12d  %s\n", count, name);
  absl::PrintF("%s after %.0f s\n", passed ? "passed" : "FAILED",
               absl::ToDoubleSeconds(absl::Now() - start));
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace siftdb::test

int main(int argc, char** argv) { return siftdb::test::Soak(std::span(argv, argc).subspan(1)); }
