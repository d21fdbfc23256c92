#include <chrono>
#include <vector>

#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/keys_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"

namespace siftdb::tools {
namespace {

// One way of looking the keys up. Each has the database open, so neither warms the other's cache.
struct ProbePass {
  OpenDatabase open;
  bool use_filters;
  uint64_t hits = 0;
  uint64_t misses = 0;
  std::chrono::nanoseconds time{0};

  absl::Status LookUp(const std::vector<std::string>& keys) {
    const ReadOptions options{.use_filters = use_filters};
    const auto start = std::chrono::steady_clock::now();
    for (const std::string& key : keys) {
      SIFTDB_ASSIGN_OR_RETURN(const bool present, open.family.Contains(key, options));
      ++(present ? hits : misses);
    }
    time += std::chrono::steady_clock::now() - start;
    return absl::OkStatus();
  }

  Report::Row Describe() const {
    const Stats stats = open.family.GetStats();
    const auto fooled = static_cast<double>(stats.filter_false_positives);
    return {{"hits", Cell::Count(hits)},
            {"misses", Cell::Count(misses)},
            {"false_positives", use_filters ? Cell::Count(stats.filter_false_positives) : Cell()},
            {"false_positive_rate",
             Cell::Share(fooled, fooled + static_cast<double>(stats.filter_negatives))},
            {"blocks_read", Cell::Count(stats.data_block_reads)},
            {"time_ns", Cell::Time(time)},
            {"time_per_key_ns", hits + misses > 0 ? Cell::Time(time / (hits + misses)) : Cell()}};
  }
};

// In batches, which keeps the reading of the file off the clock.
absl::Status LookUpAll(const KeysOperand& keys, Spelling spelling, ProbePass* first,
                       ProbePass* second, Output& out) {
  std::vector<std::string> batch;
  size_t batch_bytes = 0;
  const auto run_batch = [&] {
    SIFTDB_RETURN_IF_ERROR(first->LookUp(batch));
    SIFTDB_RETURN_IF_ERROR(second->LookUp(batch));
    std::swap(first, second);
    batch.clear();
    batch_bytes = 0;
    return absl::OkStatus();
  };
  SIFTDB_RETURN_IF_ERROR(keys.ForEach(spelling, "probing", out, [&](std::string_view key) {
    batch_bytes += sizeof(std::string) + batch.emplace_back(key).size();
    return batch_bytes < size_t{4} << 20 ? absl::OkStatus() : run_batch();
  }));
  return run_batch();
}

}  // namespace

absl::Status RunProbe(Parser parse, Output& out) {
  DatabaseOperand database;
  KeysOperand keys;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"probe",
             "Look up many keys, with the filters and without",
             {database.Describe(), keys.Describe()},
             "Shows what the filters save on your own keys. The two passes take turns at\n"
             "going first, so that they share the cost of a cold disk.\n\n"
             "Example:\n  kvtool probe fruit shopping-list.txt",
             keys.After({database.FamilyOption(), HexFlag(&spelling), JsonFlag(&spelling)})}));

  SIFTDB_ASSIGN_OR_RETURN(OpenDatabase first, database.OpenReadOnly());
  SIFTDB_ASSIGN_OR_RETURN(OpenDatabase second, database.OpenReadOnly());
  ProbePass with{std::move(first), /*use_filters=*/true};
  ProbePass without{std::move(second), /*use_filters=*/false};
  SIFTDB_RETURN_IF_ERROR(LookUpAll(keys, spelling, &with, &without, out));

  Report report;
  report.AddSection("with_filters", with.Describe());
  report.AddSection("without_filters", without.Describe());
  report.AddSection("", {{"keys", Cell::Count(with.hits + with.misses)},
                         {"speedup", Cell::Ratio(static_cast<double>(without.time.count()),
                                                 static_cast<double>(with.time.count()))}});
  report.Print(spelling, out);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
