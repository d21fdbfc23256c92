// A seeded series of batches, and what a database holds after some of them.
//
// Each batch spans two families, with puts, deletions, range deletions and merges. It puts its
// number in one family and adds 1 to a counter in the other, so a reader can tell how many it sees,
// and whether each is there whole and once.

#ifndef SIFTDB_TESTS_SOAK_LEDGER_H_
#define SIFTDB_TESTS_SOAK_LEDGER_H_

#include <cstdint>
#include <memory>

#include "siftdb/db.h"
#include "tests/soak/trial.h"
#include "tests/support/model_checks.h"

namespace siftdb::test {

// Makes the trial's database, with batch 1 in it.
absl::StatusOr<std::unique_ptr<DB>> CreateLedgerDatabase(const Trial& trial);

absl::Status WriteLedgerBatch(DB& db, const Trial& trial, uint64_t number);

// A plain value.
class Ledger {
 public:
  explicit Ledger(uint64_t seed) : seed_(seed) {}

  uint64_t batches() const { return batches_; }

  // Moves on to the batch that `db` has reached, and checks it. That must be no earlier than
  // `acknowledged`, nor than before.
  absl::Status Follow(DB& db, uint64_t acknowledged);

  // `db` holds exactly the batches so far.
  absl::Status Check(DB& db, const ReadOptions& options = {}) const;

 private:
  uint64_t seed_;
  uint64_t batches_ = 0;
  Model values_;
  Model counters_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_LEDGER_H_
