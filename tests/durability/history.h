// The writes made to a database so far, and so the states in which a crash may leave it.

#ifndef SIFTDB_TESTS_DURABILITY_HISTORY_H_
#define SIFTDB_TESTS_DURABILITY_HISTORY_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/durability/database.h"

namespace siftdb::test {

enum class Crash { kKill, kPowerLoss };

struct Change {
  std::string key;
  std::optional<std::string> value;  // none deletes
};

class History {
 public:
  // A write is in doubt from its start until it is acknowledged or known to be gone. Only one can
  // be, since a failed write makes the database refuse the next.
  void Begin(std::vector<Change> write);
  void Acknowledge();
  void Withdraw() { in_doubt_.reset(); }
  bool in_doubt() const { return in_doubt_.has_value(); }

  // All acknowledged writes now survive power loss.
  void MarkDurable() { durable_writes_ = fingerprints_.size() - 1; }

  // After all acknowledged writes.
  const Contents& contents() const { return contents_; }

  // Whether `recovered` is the result of a prefix of the writes, each one whole, that includes all
  // those that must survive `crash`.
  testing::AssertionResult Allows(const Contents& recovered, Crash crash) const;

 private:
  Contents ContentsIfAcknowledged() const;
  static size_t Fingerprint(const Contents& contents);

  Contents contents_;
  std::vector<size_t> fingerprints_ = {Fingerprint({})};  // of the contents after 0, 1, ... writes
  size_t durable_writes_ = 0;
  std::optional<std::vector<Change>> in_doubt_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DURABILITY_HISTORY_H_
