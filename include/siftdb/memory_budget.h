// One bound on the memory of any number of databases. Safe to share between threads.
//
//   auto budget = std::make_shared<siftdb::MemoryBudget>(64 << 20);
//   auto db = siftdb::DB::Open(path, {.memory_budget = budget});
//
// Write buffers share a fifth of it, and background jobs a sixteenth. Indexes, which always stay in
// memory, and then filters take what they need of the rest, and the block cache has most of what is
// left. A table whose filter does not fit is read without one; `Stats` says when that is so.

#ifndef SIFTDB_MEMORY_BUDGET_H_
#define SIFTDB_MEMORY_BUDGET_H_

#include <cstddef>
#include <memory>

#include "siftdb/export.h"

namespace siftdb {

namespace internal {
class MemoryLedger;
}

class SIFTDB_EXPORT MemoryBudget {
 public:
  // `DB::Open` refuses one under `kMinMemoryBudgetBytes`.
  explicit MemoryBudget(size_t limit_bytes);

  size_t limit_bytes() const;

 private:
  friend class internal::MemoryLedger;

  std::shared_ptr<internal::MemoryLedger> ledger_;
};

}  // namespace siftdb

#endif  // SIFTDB_MEMORY_BUDGET_H_
