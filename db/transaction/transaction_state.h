// What a `Transaction` is made of: a snapshot, and a footprint in each family that it has used. The
// calls mean what they do there. For one thread at a time.

#ifndef SIFTDB_DB_TRANSACTION_TRANSACTION_STATE_H_
#define SIFTDB_DB_TRANSACTION_TRANSACTION_STATE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/engine.h"
#include "db/format/batch_format.h"
#include "db/read/db_iterator.h"
#include "db/transaction/footprint.h"
#include "db/version/column_family.h"
#include "db/write/precondition.h"
#include "db/write/writer.h"
#include "siftdb/options.h"
#include "siftdb/snapshot.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

class TransactionState {
 public:
  TransactionState(std::shared_ptr<Engine> engine, Snapshot snapshot)
      : engine_(std::move(engine)), snapshot_(std::move(snapshot)) {}

  static absl::Status EndedError();

  // Whether the key has a value, which goes to `value` unless that is null.
  absl::StatusOr<bool> Read(const std::shared_ptr<ColumnFamily>& family, std::string_view key,
                            std::string* value);
  absl::Status Write(const std::shared_ptr<ColumnFamily>& family, const Change& change);

  absl::Status Commit(const WriteOptions& options);
  void Abandon() { snapshot_.reset(); }

  // Whether a value that it has read has expired since.
  bool has_expired() const { return engine_->sequencer().Present().time >= first_deadline_; }
  ColumnFamilies Families() const;

  // The rest is for its iterators.

  absl::StatusOr<Footprint*> FootprintIn(const std::shared_ptr<ColumnFamily>& family);
  absl::StatusOr<std::unique_ptr<DbIterator>> NewStoredIterator(const ColumnFamily& family,
                                                                ReadOptions options) const;
  WriteNumber last_write() const { return last_write_; }
  void NoteRead(Footprint& footprint, const KeySpan& keys);
  void NoteDeadline(WallTime deadline) { first_deadline_ = std::min(first_deadline_, deadline); }

 private:
  absl::StatusOr<bool> ReadStored(Footprint& footprint, std::string_view key, std::string* value);
  // Refuses, for good, to grow by that much if that would pass the limit.
  absl::Status MakeRoom(size_t bytes);
  // Runs `change`, and counts what it adds to the footprint.
  template <typename Change>
  void Grow(Footprint& footprint, Change change);
  absl::Status CommitAgainst(std::span<const FamilyReads> reads, const BatchContents& batch,
                             const WriteOptions& options);

  const std::shared_ptr<Engine> engine_;
  std::optional<Snapshot> snapshot_;        // until it ends
  std::array<std::byte, 768> first_block_;  // saves a small transaction its allocations
  std::pmr::monotonic_buffer_resource arena_{first_block_.data(), first_block_.size()};
  std::pmr::map<FamilyId, Footprint> footprints_{&arena_};
  WriteNumber last_write_{};
  size_t size_bytes_ = 0;
  WallTime first_deadline_ = kNever;  // of the values that it has read
  absl::Status refusal_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_TRANSACTION_STATE_H_
