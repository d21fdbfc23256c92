// What each of the store's features costs or saves, beside its target.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "bench/features/rows.h"
#include "bench/support/check.h"
#include "bench/support/flags.h"

ABSL_FLAG(std::vector<std::string>, rows, {}, "the rows to run, separated by commas; default all");

namespace siftdb::bench {
namespace {

struct FeatureRow {
  const char* name;
  void (*measure)(const Settings&);
};

// Memory comes first, while the allocator is as a new process finds it.
constexpr FeatureRow kFeatureRows[] = {
    {"empty", MeasureEmptyHeap},
    {"memory_budget", MeasureMemoryBudget},
    {"filter_budget", MeasureFilterBudget},
    {"default_filters", MeasureDefaultFilters},
    {"ribbon", MeasureRibbon},
    {"prefix", MeasurePrefixFilters},
    {"refilter", MeasureRebuildFilters},
    {"may_contain", MeasureMayContain},
    {"admission", MeasureAdmission},
    {"delete_range", MeasureDeleteRange},
    {"range_reads", MeasureReadsAmongRangeDeletions},
    {"bulk_load", MeasureBulkLoad},
    {"codecs", MeasureCodecs},
    {"large_value_size", MeasureLargeValueSize},
    {"large_value_batches", MeasureLargeValueBatches},
};

std::string FeatureUsage() {
  std::string usage =
      "Measures the store's features against their targets, which are for the default --keys;\n"
      "another count scales every row. The rows are:";
  for (const FeatureRow& row : kFeatureRows) usage.append("\n  ").append(row.name);
  return usage;
}

void RunFeatureRows(const Settings& settings, const std::vector<std::string>& wanted) {
  for (const std::string& name : wanted) {
    if (std::ranges::count(kFeatureRows, name, &FeatureRow::name) == 0) {
      Fail("there is no row ", name, "; --help lists them");
    }
  }
  PrintTableHead();
  for (const FeatureRow& row : kFeatureRows) {
    if (wanted.empty() || std::ranges::count(wanted, row.name) > 0) row.measure(settings);
  }
}

}  // namespace
}  // namespace siftdb::bench

int main(int argc, char** argv) {
  const auto settings = siftdb::bench::ParseFlags(argc, argv, siftdb::bench::FeatureUsage());
  siftdb::bench::RunFeatureRows(settings, absl::GetFlag(FLAGS_rows));
}
