// A database's commits from some point on: in order, whole, and each once.
//
//   absl::StatusOr<siftdb::ChangeFeed> feed = db->Changes(last_seen);
//   absl::StatusOr<std::optional<siftdb::FeedEvent>> event = feed->Next(std::chrono::seconds(1));
//
// A feed reads the logs, so it works as well in a read-only process, with no `Refresh`. It holds
// nothing back: `Options::history_bytes` and `history_age` say how far it may fall behind.

#ifndef SIFTDB_CHANGE_FEED_H_
#define SIFTDB_CHANGE_FEED_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/mutation.h"
#include "siftdb/sequence_number.h"

namespace siftdb {

namespace internal {
class Engine;
class FeedReader;
}  // namespace internal

// What it refers to is good until the feed's next call.
struct FeedEvent {
  enum class Kind : uint8_t {
    kBatch,
    kCreateFamily,
    kDropFamily,
    // The feed has no contents for these two, so a copy of the database must be made anew.
    kIngest,
    kUnlogged,  // writes that skipped the log, or deletions made while the disk was full
  };

  Kind kind = Kind::kBatch;
  SequenceNumber sequence{};                 // a feed from here goes on with the next event
  std::string_view family = {};              // that was created, dropped or ingested into
  std::span<const Mutation> mutations = {};  // of a batch
};

struct FeedOptions {
  // The feed syncs each commit before it tells of it, unless the writer has. `false` saves that,
  // but a power loss may then take back what the consumer has acted on.
  bool sync = true;
};

// For one thread at a time. It is safe to destroy after its database.
class SIFTDB_EXPORT ChangeFeed {
 public:
  ChangeFeed(ChangeFeed&&) noexcept;
  ChangeFeed& operator=(ChangeFeed&&) noexcept;
  ~ChangeFeed();

  // Nothing if no commit comes within `wait`. `OutOfRange`, with the oldest number that is left, if
  // the next is no longer kept, or if a crash has taken back the last. An error skips nothing.
  // While the writer refuses writes after a failure, its own feeds give that error.
  absl::StatusOr<std::optional<FeedEvent>> Next(std::chrono::milliseconds wait = {});

 private:
  friend class DB;

  ChangeFeed(std::shared_ptr<internal::Engine> engine,
             std::unique_ptr<internal::FeedReader> reader);

  std::shared_ptr<internal::Engine> engine_;
  std::unique_ptr<internal::FeedReader> reader_;
};

}  // namespace siftdb

#endif  // SIFTDB_CHANGE_FEED_H_
