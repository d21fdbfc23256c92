// siftdb: an embedded, ordered key-value store. This header is all that a program needs.
//
// Keys and values are any bytes, the empty string included. Keys sort bytewise, unsigned. Failures
// are returned, never thrown or printed:
//
//   NotFound            the key is absent, and nothing else
//   DataLoss            damaged or missing data; names the file and offset
//   InvalidArgument     a bad option or snapshot, or a size over <siftdb/limits.h>
//   FailedPrecondition  no database there, not one of ours, read-only, or closed
//   AlreadyExists       `error_if_exists`, and it does
//   Unavailable         locked by another writer
//   Aborted             a read-only database needs a file that the writer has since removed
//   PermissionDenied    no access, or a read-only file system
//   ResourceExhausted   disk full, or out of descriptors
//   Unimplemented       a newer format version or an unknown codec; nothing is changed
//   Internal            any other I/O failure; names the path and the system's error

#ifndef SIFTDB_DB_H_
#define SIFTDB_DB_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/iterator.h"
#include "siftdb/limits.h"
#include "siftdb/options.h"
#include "siftdb/pinned_value.h"
#include "siftdb/snapshot.h"
#include "siftdb/stats.h"
#include "siftdb/write_batch.h"

namespace siftdb {

namespace internal {
class Engine;
}

// Any thread may make any call at any time, `Close` included; only the destructor must run alone.
// A database belongs to the process that opened it: a forked child may only destroy its copy.
class DB {
 public:
  // Opens the database in the directory `path`. On a full disk an existing database still opens,
  // but refuses writes until `Resume` succeeds.
  static absl::StatusOr<std::unique_ptr<DB>> Open(const std::filesystem::path& path,
                                                  const Options& options = {});

  // The default options, with the settings stored in the database at `path` in their place.
  // Opening with the result leaves those settings as they are.
  static absl::StatusOr<Options> StoredOptions(const std::filesystem::path& path);

  // For `Open`; programs cannot make an `Engine`.
  explicit DB(std::unique_ptr<internal::Engine> engine);
  DB(const DB&) = delete;
  DB& operator=(const DB&) = delete;
  ~DB();

  // A write that fails on I/O stays invisible, though it may reappear, whole, after reopening.
  absl::Status Put(std::string_view key, std::string_view value, const WriteOptions& options = {});
  absl::Status Delete(std::string_view key, const WriteOptions& options = {});
  absl::Status Write(const WriteBatch& batch, const WriteOptions& options = {});

  // True if it wrote. Atomic against every other write: of racing callers, exactly one wins.
  absl::StatusOr<bool> PutIfAbsent(std::string_view key, std::string_view value,
                                   const WriteOptions& options = {});

  // Leaves `*value` as it was unless the result is OK.
  absl::Status Get(std::string_view key, std::string* value, const ReadOptions& options = {});
  absl::StatusOr<std::string> Get(std::string_view key, const ReadOptions& options = {});
  // Catches `Get(key, {})`, which would otherwise pass a null pointer.
  absl::Status Get(std::string_view key, std::nullptr_t, const ReadOptions& options = {}) = delete;

  // `Get` without the copy.
  absl::StatusOr<PinnedValue> GetPinned(std::string_view key, const ReadOptions& options = {});

  // Never returns `NotFound`, and never copies the value.
  absl::StatusOr<bool> Contains(std::string_view key, const ReadOptions& options = {});

  // Looks up all `keys` as of one moment, faster than one by one. Calls `found` for each that is
  // present, in no particular order, with its position in `keys` and a value that is good until
  // `found` returns. Stops at the first error.
  absl::Status MultiGet(std::span<const std::string_view> keys,
                        absl::FunctionRef<void(size_t index, std::string_view value)> found,
                        const ReadOptions& options = {});
  // The same, with a copy of each value at its key's position.
  absl::StatusOr<std::vector<std::optional<std::string>>> MultiGet(
      std::span<const std::string_view> keys, const ReadOptions& options = {});

  Iterator NewIterator(const ReadOptions& options = {});

  // Visits the keys within the options' bounds, in order, until `visit` returns false. `visit` may
  // use the database.
  absl::Status Scan(const ReadOptions& options,
                    absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit);

  Snapshot GetSnapshot();

  // Moves all earlier writes into tables, and returns when those are durable.
  absl::Status Flush();

  // Flushes, then merges everything into one sorted run, dropping what no snapshot can see.
  absl::Status Compact();
  // The same for the tables that hold keys in [lower_bound, upper_bound). `nullopt` is unbounded.
  absl::Status Compact(std::optional<std::string_view> lower_bound,
                       std::optional<std::string_view> upper_bound);

  // Returns when no background work is due, or with the error that stopped it.
  absl::Status WaitForCompactions();

  // After an I/O failure, writes are refused with its cause while reads go on. Once the cause is
  // gone, this saves what is in memory to new files and accepts writes again.
  absl::Status Resume();

  Stats GetStats() const;

  // Abandons background work, syncs the log and releases the lock. Later calls return
  // `FailedPrecondition`, except that closing again is OK. The destructor closes too, and drops
  // the status.
  absl::Status Close();

 private:
  std::unique_ptr<internal::Engine> engine_;
};

}  // namespace siftdb

#endif  // SIFTDB_DB_H_
