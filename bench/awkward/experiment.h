// One awkward workload on one engine: its database, its inputs and its figures. For one thread,
// though others may use the database.

#ifndef SIFTDB_BENCH_AWKWARD_EXPERIMENT_H_
#define SIFTDB_BENCH_AWKWARD_EXPERIMENT_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/awkward/database.h"
#include "bench/support/flags.h"
#include "bench/support/stopwatch.h"
#include "bench/support/system.h"

namespace siftdb::bench {

// Sorts by its number.
std::string NumberedKey(std::string_view prefix, uint64_t number);
// Up to 1 MiB that does not compress. Any thread may ask.
std::string_view Noise(size_t bytes);

class Experiment {
 public:
  // The write buffer is scaled along with the work, so that the tree keeps its shape.
  Experiment(const Settings& settings, const Tuning& tuning);

  size_t Scaled(size_t full_size, size_t least = 1) const {
    return settings_.Scaled(full_size, least);
  }
  Database& db() { return *db_; }
  void Reopen();
  int64_t DiskBytes() const { return directory_.SizeBytes(); }

  // Puts the keys `NumberedKey("k", i)` for i below `count`, in order, and compacts them.
  void Fill(size_t count, size_t value_bytes);
  // A file to ingest, with the keys `NumberedKey(prefix, first + i)`.
  std::filesystem::path MakeTable(std::string_view prefix, size_t first, size_t count,
                                  size_t value_bytes);
  // Makes `Finish` end the program unless the default family has so many keys.
  void ExpectKeys(size_t count) { expected_keys_ = count; }

  // What came before was preparation, and is left out of the time and the bytes written.
  void Start();
  // Those two include the flush and the compactions that the workload has left to do.
  void Finish();
  // Prints a figure of which less is better, as its name, a tab and its value.
  static void Report(std::string_view name, double value);

 private:
  Settings settings_;
  Tuning tuning_;
  ScratchDirectory directory_;
  ScratchDirectory inputs_;
  std::unique_ptr<Database> db_;
  size_t tables_made_ = 0;
  std::optional<size_t> expected_keys_;
  Stopwatch stopwatch_;
  int64_t written_before_ = BytesWritten();
};

struct Workload {
  std::string_view name;
  void (*run)(Experiment&);
  Tuning tuning = {};
};

std::vector<Workload> CompactionWorkloads();
std::vector<Workload> DeadKeyWorkloads();
std::vector<Workload> ScaleWorkloads();
std::vector<Workload> LargeValueWorkloads();
std::vector<Workload> SharingWorkloads();

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_AWKWARD_EXPERIMENT_H_
