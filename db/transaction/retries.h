// Paces one caller's attempts at an optimistic commit: at once at first, then after random pauses
// that double, and at last with precedence over other writers, for as long as it takes.

#ifndef SIFTDB_DB_TRANSACTION_RETRIES_H_
#define SIFTDB_DB_TRANSACTION_RETRIES_H_

#include <chrono>
#include <optional>

#include "db/version/column_family.h"
#include "db/write/precedence.h"

namespace siftdb::internal {

class Retries {
 public:
  explicit Retries(Precedence& precedence) : precedence_(precedence) {}
  Retries(const Retries&) = delete;
  Retries& operator=(const Retries&) = delete;
  ~Retries() {
    if (claim_.has_value()) precedence_.Release(*claim_);
  }

  // Returns when it is time for the next attempt. The last one read those families.
  void AfterConflict(const ColumnFamilies& families);

 private:
  Precedence& precedence_;
  int conflicts_ = 0;
  std::chrono::steady_clock::time_point attempt_began_;
  std::chrono::nanoseconds lease_ = std::chrono::milliseconds(2);
  std::optional<Precedence::Ticket> claim_;
  ColumnFamilies contested_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_RETRIES_H_
