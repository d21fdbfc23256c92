#include "bench/compare/trial.h"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <thread>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "bench/support/check.h"
#include "bench/support/system.h"

namespace siftdb::bench {

Trial::Trial(Engine engine, TrialSettings settings)
    : engine_(std::move(engine)), settings_(std::move(settings)) {
  std::cout << absl::StreamFormat("%s %s on %s: %s suite, %d %s keys\n", EngineName(),
                                  engine_.version, CpuModel(), settings_.suite, settings_.keys,
                                  settings_.shape_name)
            << std::flush;
}

std::string Trial::EngineName() const { return engine_.name + (settings_.tuned ? "-tuned" : ""); }

bool Trial::Wants(std::string_view row) {
  offered_rows_.emplace(row);
  return settings_.rows.empty() || std::ranges::count(settings_.rows, row) > 0;
}

void Trial::CheckRowsWereOffered() const {
  for (const std::string& row : settings_.rows) {
    if (!offered_rows_.contains(row)) {
      Fail("no row ", row, " in this suite, which has ", absl::StrJoin(offered_rows_, ", "));
    }
  }
}

void Trial::Record(std::string_view name, double value) {
  figures_.emplace_back(name, value);
  std::cout << absl::StreamFormat("  %-40s %12.3f\n", figures_.back().first, value) << std::flush;
}

void Trial::Record(std::string_view name, Nanoseconds time) {
  Record(std::string(name) + "_ns", time.count());
}

void Trial::WriteJson(std::ostream& out) const {
  const auto member = [](std::string* text, const std::pair<std::string, double>& figure) {
    absl::StrAppendFormat(text, "    \"%s\": %.6g", figure.first, figure.second);
  };
  out << "{\n  \"engine\": " << std::quoted(EngineName())
      << ",\n  \"version\": " << std::quoted(engine_.version)
      << ",\n  \"cpu\": " << std::quoted(CpuModel())
      << ",\n  \"cores\": " << std::thread::hardware_concurrency()
      << ",\n  \"suite\": " << std::quoted(settings_.suite)
      << ",\n  \"shape\": " << std::quoted(settings_.shape_name)
      << ",\n  \"keys\": " << settings_.keys << ",\n  \"figures\": {\n"
      << absl::StrJoin(figures_, ",\n", member) << "\n  }\n}\n";
}

}  // namespace siftdb::bench
