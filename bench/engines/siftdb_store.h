// siftdb, with its default options, as the comparison sees it.

#ifndef SIFTDB_BENCH_ENGINES_SIFTDB_STORE_H_
#define SIFTDB_BENCH_ENGINES_SIFTDB_STORE_H_

#include <filesystem>
#include <memory>
#include <string_view>

#include "bench/compare/fixture.h"
#include "bench/compare/store.h"
#include "siftdb/db.h"

namespace siftdb::bench {

class SiftDbStore final : public Store {
 public:
  SiftDbStore(const std::filesystem::path& path, const StoreOptions& options);

  std::unique_ptr<Session> NewSession(Durability durability) override;
  void WaitForCompactions() override;
  void Compact() override;

  // Records the sorted runs, the false positives for each miss, and the floor: the time to hash a
  // key and probe one filter of each run's size, with no engine around them.
  void ExplainMisses(std::string_view row, Steps misses, Trial& trial) override;

  DB& db() { return *db_; }

 private:
  std::unique_ptr<DB> db_;
};

// The fixture's engine must be siftdb.
inline DB& DatabaseOf(Fixture& fixture) { return dynamic_cast<SiftDbStore&>(fixture.store()).db(); }

// `MultiGet` and `GetPinned` against `Get`, and what scans and compactions do to the block cache.
void RunCallsSuite(Trial& trial);
// The trial's keys against a tenth as many, and the bounds that hold under overload.
void RunScaleSuite(Trial& trial);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_ENGINES_SIFTDB_STORE_H_
