// The writes made to a database so far, and so the states in which a crash may leave it.

#ifndef SIFTDB_TESTS_DB_DURABILITY_HISTORY_H_
#define SIFTDB_TESTS_DB_DURABILITY_HISTORY_H_

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/db/durability/database.h"

namespace siftdb::test {

enum class Crash { kKill, kPowerLoss };

struct Change {
  enum class Kind { kPut, kDelete, kDeleteRange, kMerge, kCreateFamily, kDropFamily };

  Kind kind;
  std::string family;  // empty for the default
  std::string key = {};
  std::string value = {};  // or the operand, or the upper bound
};

// Anything that is all or nothing: a batch, an ingest, a family's creation or its drop.
struct Write {
  std::vector<Change> changes;
  internal::WallTime deadline = internal::kNever;
  // The keys of a write that skips the log must be its own.
  bool skip_log = false;
};

class History {
 public:
  struct Checkpoint {
    std::filesystem::path path;
    size_t writes;  // that it holds
    bool acknowledged = false;
  };

  // A write is in doubt from its start until it is acknowledged or known to be gone. Only one can
  // be, since a failed write makes the database refuse the next.
  void Begin(Write write);
  void Acknowledge() { acknowledged_ = writes_.size(); }
  void Withdraw();
  // Also while writes that skipped the log are unsaved.
  bool in_doubt() const { return writes_.size() > acknowledged_ || !unsaved_keys_.empty(); }
  size_t acknowledged() const { return acknowledged_; }

  // All acknowledged writes that were logged now survive power loss.
  void MarkSynced() { synced_ = acknowledged_; }
  // And the others too.
  void MarkSaved();

  // Ends all doubt, given what a reopened database shows.
  void Settle(const Contents& shown);

  // Call it when `TestClock` has moved.
  void Expire();

  void BeginCheckpoint(std::filesystem::path path);
  void AcknowledgeCheckpoint() { checkpoints_.back().acknowledged = true; }
  const std::vector<Checkpoint>& checkpoints() const { return checkpoints_; }

  // After all acknowledged writes.
  const Contents& contents() const { return states_[acknowledged_]; }
  const Contents& contents(const Checkpoint& of) const { return states_[of.writes]; }

  // Whether `recovered` is the result of a prefix of the writes, each one whole, that includes all
  // those that must survive `crash`. Writes that skipped the log may be missing from it until they
  // are saved.
  testing::AssertionResult Allows(const Contents& recovered, Crash crash) const {
    return Allows(recovered, acknowledged_, crash == Crash::kKill ? acknowledged_ : synced_);
  }
  // The same for a reader that began when so many writes had been `acknowledged`.
  testing::AssertionResult AllowsSince(const Contents& read, size_t acknowledged) const {
    return Allows(read, acknowledged, acknowledged);
  }

 private:
  testing::AssertionResult Allows(const Contents& recovered, size_t acknowledged,
                                  size_t promised) const;

  std::vector<Write> writes_;
  std::vector<Contents> states_ = {Contents()};  // after 0, 1, ... writes, as of now
  size_t acknowledged_ = 0;
  size_t synced_ = 0;
  std::set<std::string> unsaved_keys_;
  std::vector<Checkpoint> checkpoints_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_DURABILITY_HISTORY_H_
