#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/engine.h"
#include "db/feed/feed_reader.h"
#include "siftdb/change_feed.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb {

ChangeFeed::ChangeFeed(std::shared_ptr<internal::Engine> engine,
                       std::unique_ptr<internal::FeedReader> reader)
    : engine_(std::move(engine)), reader_(std::move(reader)) {}
ChangeFeed::ChangeFeed(ChangeFeed&&) noexcept = default;
ChangeFeed& ChangeFeed::operator=(ChangeFeed&&) noexcept = default;
ChangeFeed::~ChangeFeed() = default;

// It polls, since a writer in another process has no way to wake it, and one in this process should
// not pay for trying.
absl::StatusOr<std::optional<FeedEvent>> ChangeFeed::Next(std::chrono::milliseconds wait) {
  using std::chrono::milliseconds;
  constexpr milliseconds kLongestPause{8};
  if (reader_ == nullptr) return absl::FailedPreconditionError("the feed has been moved from");
  for (milliseconds pause{1};; pause = std::min(2 * pause, kLongestPause)) {
    SIFTDB_ASSIGN_OR_RETURN(internal::Sequence visible, engine_->SettleForFeed());
    std::optional<FeedEvent> event = reader_->Take(visible);
    if (!event.has_value()) {
      SIFTDB_RETURN_IF_ERROR(reader_->Fill(visible));
      // Again, since a sync of the writer's may have failed just before the feed's own.
      SIFTDB_ASSIGN_OR_RETURN(visible, engine_->SettleForFeed());
      event = reader_->Take(visible);
    }
    if (event.has_value()) return event;
    if (!engine_->read_only()) SIFTDB_RETURN_IF_ERROR(engine_->error().status());
    if (wait.count() <= 0) return event;
    engine_->clock().Sleep(std::min(pause, wait));
    wait -= pause;
  }
}

}  // namespace siftdb
