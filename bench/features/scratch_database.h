// An open database in a directory of its own, removed on destruction. Any error or wrong answer
// ends the program.

#ifndef SIFTDB_BENCH_FEATURES_SCRATCH_DATABASE_H_
#define SIFTDB_BENCH_FEATURES_SCRATCH_DATABASE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "bench/compare/timing.h"
#include "bench/support/flags.h"
#include "bench/support/stopwatch.h"
#include "bench/support/system.h"
#include "bench/workload/script.h"
#include "siftdb/db.h"

namespace siftdb::bench {

class ScratchDatabase {
 public:
  explicit ScratchDatabase(const Settings& settings, const Options& options = {});
  // A checkpoint of `original`, so with the very same tables.
  ScratchDatabase(const Settings& settings, DB& original);

  DB& operator*() { return *db_; }
  DB* operator->() { return db_.get(); }
  const ScratchDirectory& directory() const { return directory_; }

  // Returns the time per step.
  Nanoseconds Run(Steps steps, const ReadOptions& options = {});
  // Runs `puts`, moves them into tables, and waits for compactions.
  void Load(Steps puts);

  void Reopen(const Options& options);

  // From the directory, and not from the database's own account.
  uint64_t TableFileBytes() const;
  // By a scan.
  size_t CountKeys();

 private:
  ScratchDirectory directory_;
  std::unique_ptr<DB> db_;
};

// Makes a table outside any database. The keys of `puts` must rise.
void WriteTable(const std::filesystem::path& path, Steps puts);

// Over all the tables, of the filters of whole keys.
double FilterBitsPerKey(const Stats& stats);

// Gives each database the same `steps`, a part at a time and by turns. Returns for each the median
// of what `time(database, part)` returns.
template <typename Time, typename... Databases>
auto TimeByTurns(Steps steps, const Time& time, Databases&... databases) {
  constexpr size_t kTurns = 15;
  return Interleave(kTurns,
                    [&](size_t turn) { return time(databases, Part(steps, turn, kTurns)); }...);
}

inline Nanoseconds TimeSteps(ScratchDatabase& db, Steps steps) { return db.Run(steps); }

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FEATURES_SCRATCH_DATABASE_H_
