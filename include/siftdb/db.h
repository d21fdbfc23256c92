// siftdb: an embedded, ordered key-value store. This header is all that a program needs.
//
// Keys and values are any bytes, the empty string included. Keys sort bytewise, unsigned. Running
// out of memory throws `std::bad_alloc`, or ends the process where the database could not go on,
// which is as safe as `kill -9`. Other failures are returned, never thrown or printed:
//
//   NotFound            the key is absent, and nothing else
//   DataLoss            damaged or missing data; names the file and offset
//   InvalidArgument     a bad option or snapshot, or a size over <siftdb/limits.h>
//   FailedPrecondition  no database there, not one of ours, read-only, closed or dropped
//   AlreadyExists       `error_if_exists`, and it does
//   Unavailable         locked by another writer, or has to wait for it
//   Aborted             a transaction has a conflict; or a read-only database needs a file that the
//                       writer has removed, and so a `Refresh`
//   OutOfRange          a change feed is asked for history that is not there
//   PermissionDenied    no access, or a read-only file system
//   ResourceExhausted   disk full, or out of descriptors
//   Unimplemented       a newer format version or an unknown codec; nothing is changed
//   Cancelled           a `ProgressListener` asked for it
//   Internal            any other I/O failure; names the path and the system's error

#ifndef SIFTDB_DB_H_
#define SIFTDB_DB_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/backup.h"
#include "siftdb/change_feed.h"
#include "siftdb/event.h"
#include "siftdb/export.h"
#include "siftdb/family.h"
#include "siftdb/key_space.h"
#include "siftdb/limits.h"
#include "siftdb/memory_budget.h"
#include "siftdb/memory_file_system.h"
#include "siftdb/merge_operator.h"
#include "siftdb/options.h"
#include "siftdb/snapshot.h"
#include "siftdb/stats.h"
#include "siftdb/table_file.h"
#include "siftdb/trace.h"
#include "siftdb/transaction.h"
#include "siftdb/version.h"

namespace siftdb {

namespace internal {
struct HandleMaker;
}

// The reads and writes are in <siftdb/key_space.h>, and go to the default column family.
//
// Any thread may make any call at any time, `Close` included; only the destructor must run alone.
// A database belongs to the process that opened it: a forked child may only destroy its copy.
class SIFTDB_EXPORT DB final : public KeySpace {
 public:
  // Opens the database in the directory `path`, with all of its families. On a full disk an
  // existing database still opens, but refuses writes until there is room. Of several families, one
  // with a table that cannot be opened gives `DataLoss` until it is dropped, and the others work.
  static absl::StatusOr<std::unique_ptr<DB>> Open(const std::filesystem::path& path,
                                                  const Options& options = {});

  // `options`, with the default family's stored settings in their place.
  static absl::StatusOr<Options> StoredOptions(const std::filesystem::path& path,
                                               Options options = {});

  // Removes the database's own files, and the directory if that leaves it empty. OK if there is no
  // database; `Unavailable` if a writer has it open. Of `options`, only `file_system` counts.
  static absl::Status Destroy(const std::filesystem::path& path, const Options& options = {});

  DB(const DB&) = delete;
  DB& operator=(const DB&) = delete;
  ~DB();

  // Durable on return. `AlreadyExists` if the name is taken. A name has 1 to 255 bytes.
  absl::StatusOr<Family> CreateFamily(std::string_view name, const FamilyOptions& options = {});
  // With the options that it has. `FailedPrecondition` if there is no such family.
  absl::StatusOr<Family> OpenFamily(std::string_view name);
  // Replaces the options that are given, for every handle. A read-only database takes only the
  // merge operator.
  absl::StatusOr<Family> OpenFamily(std::string_view name, const FamilyOptions& options);
  // `OpenFamily` if there is such a family, and otherwise `CreateFamily`.
  absl::StatusOr<Family> OpenOrCreateFamily(std::string_view name,
                                            const FamilyOptions& options = {});
  // In the order of their creation, so `kDefaultFamily` first. Empty once closed.
  std::vector<std::string> ListFamilies() const;
  // Removes the family and its data, durably. Its open iterators go on working. It also works on a
  // full disk.
  absl::Status DropFamily(std::string_view name);

  // One moment of all families, which also fixes the time that expiry is judged by. Empty in a
  // forked child.
  Snapshot GetSnapshot();

  // See <siftdb/transaction.h>.
  Transaction Begin();

  // Runs `body` and commits, again after each conflict, with growing pauses. After eight conflicts,
  // other threads' writes to its families wait for it, for about twice as long as it takes. An
  // error from `body` abandons it. It is `Aborted` only if what it reads expires sixteen times
  // over.
  absl::Status Transact(absl::FunctionRef<absl::Status(Transaction&)> body,
                        const WriteOptions& options = {});

  // The commits after `since`; see <siftdb/change_feed.h>. That is `LastSequence` for those from
  // now on, and at least `OldestSequence`.
  absl::StatusOr<ChangeFeed> Changes(SequenceNumber since, const FeedOptions& options = {});
  SequenceNumber LastSequence() const;
  absl::StatusOr<SequenceNumber> OldestSequence() const;

  // Makes all earlier logged writes survive power loss. Unsynced writes go on beside it.
  absl::Status SyncLog();

  // Moves all earlier writes, of every family, into tables, and returns when those are durable.
  absl::Status Flush();

  // Flushes, then merges each family into one sorted run, dropping what no snapshot can see.
  // It goes in steps of about one table, and leaves alone the tables that need nothing. If it
  // is cancelled, it keeps what is done.
  absl::Status Compact(const ProgressListener& listener = {});
  // The same for the default family's tables that hold keys in [lower_bound, upper_bound).
  // `nullopt` is unbounded.
  absl::Status Compact(std::optional<std::string_view> lower_bound,
                       std::optional<std::string_view> upper_bound,
                       const ProgressListener& listener = {});

  // Returns when no background work is due, or with the error that stopped it.
  absl::Status WaitForCompactions();

  // Makes a database of its own at `path` that holds all families as of one moment during the call.
  // Tables are hard-linked, or copied where they cannot be. The directory appears whole or not at
  // all. `AlreadyExists` if something has that name. `sequence` gets the number of its last commit,
  // which is also its own `LastSequence`. Asking a read-only database for that is `Unavailable`
  // while the writer may have earlier writes that skipped the log and are not flushed.
  absl::Status Checkpoint(const std::filesystem::path& path, SequenceNumber* sequence = nullptr);

  // Adds a backup of one moment to `directory`, which must be missing, empty or one of backups. It
  // copies only the files that are not there yet, and checks them. See <siftdb/backup.h>.
  absl::StatusOr<BackupInfo> Backup(const std::filesystem::path& directory,
                                    const ProgressListener& listener = {});

  // Lets a read-only database see what the writer has acknowledged since; others see that already.
  // It costs what is new. Snapshots and iterators stay as they were. On an error nothing changes.
  absl::Status Refresh();

  // After an I/O failure, writes are refused with its cause while reads go on. Once the cause is
  // gone, this saves what is in memory to new files and accepts writes again. After a full disk
  // the database also tries that by itself, every 1 to 16 seconds.
  absl::Status Resume();

  // Summed over the families.
  Stats GetStats() const;

  // Abandons background work, saves writes that skipped the log, syncs the log and releases the
  // lock. It also returns an error that has stopped writes. Later calls return
  // `FailedPrecondition`, except that closing again is OK. The destructor closes too, and tells
  // `on_event` if that fails.
  absl::Status Close();

 private:
  friend struct internal::HandleMaker;

  explicit DB(const std::shared_ptr<internal::Engine>& engine);
};

}  // namespace siftdb

#endif  // SIFTDB_DB_H_
