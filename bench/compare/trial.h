// One suite's run on one engine and key shape: its settings, and the figures that it has taken.
//
// A row is what `--rows` selects. It records one or more figures, whose names end in their unit.
// bench/report/rows.py gives each figure its title and target.

#ifndef SIFTDB_BENCH_COMPARE_TRIAL_H_
#define SIFTDB_BENCH_COMPARE_TRIAL_H_

#include <cstddef>
#include <ostream>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bench/compare/store.h"
#include "bench/support/flags.h"
#include "bench/support/stopwatch.h"

namespace siftdb::bench {

inline constexpr size_t kDefaultPasses = 3;

struct TrialSettings : Settings {
  std::string suite;
  size_t passes;
  bool tuned;
  std::vector<std::string> rows;  // empty for all
};

class Trial {
 public:
  Trial(Engine engine, TrialSettings settings);

  const Engine& engine() const { return engine_; }
  const TrialSettings& settings() const { return settings_; }

  bool Wants(std::string_view row);
  // Ends the program if a row was selected that the suite never offered.
  void CheckRowsWereOffered() const;

  // These print the figure at once. A time gets "_ns" added to its name.
  void Record(std::string_view name, double value);
  void Record(std::string_view name, Nanoseconds time);

  void WriteJson(std::ostream& out) const;

 private:
  std::string EngineName() const;

  Engine engine_;
  TrialSettings settings_;
  std::set<std::string> offered_rows_;
  std::vector<std::pair<std::string, double>> figures_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_TRIAL_H_
