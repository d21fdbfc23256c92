// What a `ChangeFeed` is made of. It knows a database only by its directory, as another process
// would: the manifest says which logs there are, and the logs what was committed. It keeps no file
// open between calls. For one thread at a time.

#ifndef SIFTDB_DB_FEED_FEED_READER_H_
#define SIFTDB_DB_FEED_FEED_READER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/catalog/manifest_tail.h"
#include "db/feed/unsynced_files.h"
#include "db/format/file_names.h"
#include "db/format/history.h"
#include "db/format/wal_format.h"
#include "db/recovery/wal_chain.h"
#include "siftdb/change_feed.h"
#include "siftdb/mutation.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class FeedReader {
 public:
  FeedReader(Directory& directory, DatabaseId database, Sequence since, const FeedOptions& options)
      : directory_(directory),
        manifest_(directory, {.database = database}),
        syncs_(options.sync),
        unsynced_(directory, database),
        position_(since) {}

  // Fails at once for a number that is gone, or after `last`, or that a closed database has not
  // reached.
  absl::Status Start(Sequence visible, Sequence last);

  // Reads on, up to `visible`, unless it has events to tell.
  absl::Status Fill(Sequence visible);

  // Nothing if it has none up to `visible`, or has failed to sync them.
  std::optional<FeedEvent> Take(Sequence visible);

 private:
  struct Pending {
    FeedEvent::Kind kind;
    Sequence sequence;
    std::string contents = {};  // a batch's changes with their values, or else a family's name
  };

  // Where the reader is in the logs, and the last number before that.
  struct Cursor {
    WalPlace place;
    Sequence reached;
  };

  absl::Status ReadLogs(Sequence visible);
  absl::Status PlaceCursor();
  absl::Status ReadKept(const KeptWal& kept);
  absl::Status ReadRecords(std::span<const OpenWal> wals, uint64_t end_offset, Sequence visible);
  // False if the record has to wait.
  absl::StatusOr<bool> TakeBatch(const WalRecord& record, Sequence visible);
  absl::StatusOr<bool> TakeEvent(const WalRecord& record, Sequence visible);
  absl::StatusOr<std::string> WithValues(std::string_view changes);
  // Moves on to `last`. Numbers before `first` that no record had are told as unlogged.
  void Reach(Sequence first, Sequence last);
  void Queue(Pending event);
  bool is_full() const;

  // Empty if it is not known.
  std::string_view NameOf(FamilyId family) const;

  Directory& directory_;
  ManifestTail manifest_;
  const bool syncs_;
  UnsyncedFiles unsynced_;
  bool has_unsynced_event_ = false;
  absl::Status sync_failure_;  // final, as a second sync would succeed without writing

  Sequence position_;  // everything up to here has been queued, or was not asked for
  std::optional<Cursor> cursor_;
  std::deque<Pending> queue_;
  size_t queued_bytes_ = 0;
  Pending current_{};
  std::vector<Mutation> mutations_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FEED_FEED_READER_H_
