// "Is this key in any of these files?", asked by a scan, of a sorted index, and of filters.
//
// Counters:
//   memory_bytes     what the way keeps in memory
//   false_positives  the share of absent keys that got a yes

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "bench/filters/benchmarks.h"
#include "bench/filters/key_files.h"
#include "bench/support/arithmetic.h"
#include "bench/support/check.h"
#include "bench/workload/dataset.h"

namespace siftdb::bench {
namespace {

// The files of one size, the ways to ask about them, and the questions.
struct Corpus {
  static constexpr size_t kMostQuestions = 1'000'000;

  Corpus(const Settings& settings, size_t keys)
      : dataset(settings.shape, keys), files(settings.directory, dataset.RandomFill().steps()) {}

  Dataset dataset;
  KeyFiles files;
  Script absent = dataset.MissingReads(std::min(kMostQuestions, dataset.keys()));
  Script present = dataset.UniformReads(std::min(kMostQuestions, dataset.keys()));
  FileScan scan{files};
  SortedIndex index{files};
  FileFilters filters{files};
};

template <typename Way>
void TimeQuestions(benchmark::State& state, const Way& way, Steps questions) {
  size_t next = 0;
  size_t false_positives = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const Step& question = questions[next];
    next = next + 1 == questions.size() ? 0 : next + 1;
    const bool is_present = question.action() == Action::kGet;
    if (way.Contains(question.key()) == is_present) continue;
    if (is_present || Way::kMostFalsePositives == 0) FailAt(question);
    ++false_positives;
  }

  constexpr size_t kEnoughToJudge = 1000;
  const double rate = Per(false_positives, state.iterations());
  if (std::min<size_t>(state.iterations(), questions.size()) >= kEnoughToJudge &&
      rate > Way::kMostFalsePositives) {
    Fail("a false-positive rate of ", rate);
  }
  state.counters["memory_bytes"] = static_cast<double>(way.memory_bytes());
  state.counters["false_positives"] = rate;
}

}  // namespace

void RegisterThreeWays(const Settings& settings) {
  const auto corpus = std::make_shared<std::optional<Corpus>>();
  for (const size_t keys : {settings.keys / 100, settings.keys / 10, settings.keys}) {
    for (const bool present : {false, true}) {
      const auto add = [&]<typename Way>(const char* way_name, Way Corpus::*way) {
        const std::string name = absl::StrFormat("AnyFile/keys:%d/%s/%s", keys,
                                                 present ? "present" : "absent", way_name);
        benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
          if (!*corpus || (*corpus)->dataset.keys() != keys) corpus->emplace(settings, keys);
          const Corpus& made = **corpus;
          TimeQuestions(state, made.*way, (present ? made.present : made.absent).steps());
        })->UseRealTime();
      };
      add("scan", &Corpus::scan);
      add("sorted_index", &Corpus::index);
      add("filters", &Corpus::filters);
    }
  }
}

}  // namespace siftdb::bench
