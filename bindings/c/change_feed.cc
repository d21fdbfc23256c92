#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "bindings/c/handles.h"

using siftdb::c::DatabaseOf;
using siftdb::c::GuardedResult;
using siftdb::c::HandleFor;
using siftdb::c::NumberAfter;
using siftdb::c::Required;
using siftdb::c::StartOf;
using siftdb::c::ToC;

struct siftdb_feed {
  siftdb::ChangeFeed value;
  // Taken from `value` and not yet handed out. So running out of memory in between skips no event.
  std::optional<siftdb::FeedEvent> waiting = {};
  std::vector<siftdb_mutation> mutations = {};
  siftdb_feed_event event = {};
};

uint64_t siftdb_last_sequence(const siftdb_db* db) {
  return static_cast<uint64_t>(db->database->LastSequence());
}

siftdb_error* siftdb_oldest_sequence(const siftdb_db* db, uint64_t* sequence) {
  return GuardedResult(sequence, "sequence", [&] {
    const auto oldest = DatabaseOf(db).OldestSequence();
    return NumberAfter(oldest.status(), oldest.value_or(siftdb::SequenceNumber{}));
  });
}

siftdb_error* siftdb_feed_new(siftdb_db* db, uint64_t since, bool sync, siftdb_feed** feed) {
  return GuardedResult(feed, "feed", [&] {
    return HandleFor<siftdb_feed>(
        DatabaseOf(db).Changes(siftdb::SequenceNumber{since}, {.sync = sync}));
  });
}

void siftdb_feed_free(siftdb_feed* feed) { delete feed; }

siftdb_error* siftdb_feed_next(siftdb_feed* feed, int64_t wait_ms,
                               const siftdb_feed_event** event) {
  return GuardedResult(event, "event", [&]() -> absl::StatusOr<const siftdb_feed_event*> {
    if (!Required(feed, "feed").waiting.has_value()) {
      const auto next = feed->value.Next(std::chrono::milliseconds(wait_ms));
      if (!next.ok()) return next.status();
      if (!next->has_value()) return nullptr;
      feed->waiting = *next;
    }
    const siftdb::FeedEvent taken = *feed->waiting;
    feed->mutations.resize(taken.mutations.size());
    std::ranges::transform(taken.mutations, feed->mutations.begin(), ToC);
    feed->event = {.kind = static_cast<siftdb_feed_event_kind>(taken.kind),
                   .sequence = static_cast<uint64_t>(taken.sequence),
                   .family = StartOf(taken.family),
                   .family_size = taken.family.size(),
                   .mutations = feed->mutations.data(),
                   .mutation_count = feed->mutations.size()};
    feed->waiting.reset();
    return &feed->event;
  });
}
