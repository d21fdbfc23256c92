// Usage: replica SOURCE REPLICA [--follow]
//
// Keeps REPLICA equal to SOURCE, which another process writes and which keeps some history. It
// starts from a checkpoint and goes on with the change feed. Each commit is applied together with
// its number, so either process may be killed at any moment.

#include <siftdb/db.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace {

namespace fs = std::filesystem;
using siftdb::DB;
using siftdb::FeedEvent;
using siftdb::SequenceNumber;

// The replica's own family, which holds how far it has come.
constexpr std::string_view kProgress = "replica";

absl::Status ApplyBatch(const FeedEvent& event, DB& replica, siftdb::WriteBatch& batch) {
  for (const siftdb::Mutation& mutation : event.mutations) {
    const absl::StatusOr<siftdb::Family> family = replica.OpenFamily(mutation.family);
    if (!family.ok()) return family.status();
    batch.In(*family).Add(mutation);
  }
  return absl::OkStatus();
}

// These steps come before their number is stored, so doing one twice must do no harm.
absl::Status CreateLike(DB& source, std::string_view name, DB& replica) {
  if (absl::Status refreshed = source.Refresh(); !refreshed.ok()) return refreshed;
  const absl::StatusOr<siftdb::Family> original = source.OpenFamily(name);
  // One that has been dropped since has taken its options with it.
  if (!original.ok()) return absl::OutOfRangeError("a family came and went");
  const absl::StatusOr<siftdb::FamilyOptions> options = original->GetFamilyOptions();
  return options.ok() ? replica.OpenOrCreateFamily(name, *options).status() : options.status();
}

absl::Status Apply(const FeedEvent& event, DB& source, DB& replica, siftdb::Family& progress) {
  siftdb::WriteBatch batch;
  absl::Status applied;
  if (event.kind == FeedEvent::Kind::kBatch) {
    applied = ApplyBatch(event, replica, batch);
  } else if (event.kind == FeedEvent::Kind::kCreateFamily) {
    applied = CreateLike(source, event.family, replica);
  } else if (event.kind != FeedEvent::Kind::kDropFamily) {
    applied = absl::OutOfRangeError("the feed has no contents for a commit");
  } else if (replica.OpenFamily(event.family).ok()) {
    applied = replica.DropFamily(event.family);
  }
  if (!applied.ok()) return applied;
  batch.Put("sequence", std::to_string(static_cast<uint64_t>(event.sequence)));
  // Each change brings its deadline, if it has one.
  return progress.Write(batch, {.time_to_live = siftdb::kForever});
}

// `OutOfRange` if it takes a new checkpoint to go on.
absl::Status CatchUp(DB& source, const fs::path& path, bool follows) {
  const auto replica = DB::Open(
      path,
      {.create_if_missing = false, .history_bytes = 0, .history_age = std::chrono::milliseconds()});
  if (!replica.ok()) return replica.status();
  absl::StatusOr<siftdb::Family> progress = (*replica)->OpenFamily(kProgress);
  const absl::StatusOr<std::string> since =
      progress.ok() ? progress->Get("sequence") : progress.status();
  if (!since.ok()) return since.status();

  absl::StatusOr<siftdb::ChangeFeed> feed = source.Changes(SequenceNumber{std::stoull(*since)});
  if (!feed.ok()) return feed.status();
  for (;;) {
    const auto event = feed->Next(std::chrono::seconds(follows ? 1 : 0));
    if (!event.ok() || (!event->has_value() && !follows)) return event.status();
    if (!event->has_value()) continue;
    if (absl::Status applied = Apply(**event, source, **replica, *progress); !applied.ok())
      return applied;
  }
}

absl::Status MarkCheckpoint(const fs::path& path, SequenceNumber sequence) {
  const auto copy = DB::Open(path);
  if (!copy.ok()) return copy.status();
  absl::StatusOr<siftdb::Family> progress = (*copy)->CreateFamily(kProgress);
  if (!progress.ok()) return progress.status();
  return progress->Put("sequence", std::to_string(static_cast<uint64_t>(sequence)), {.sync = true});
}

// The copy takes the replica's name only once it knows its number.
absl::Status StartOver(DB& source, const fs::path& path) {
  const fs::path next = path.native() + ".next";
  const fs::path old = path.native() + ".old";
  SequenceNumber sequence{};
  absl::Status made = source.Refresh();
  if (made.ok()) made = DB::Destroy(next);
  if (made.ok()) made = DB::Destroy(old);
  if (made.ok()) made = source.Checkpoint(next, &sequence);
  // The writer has compacted a file away, or has yet to flush.
  if (absl::IsAborted(made) || absl::IsUnavailable(made))
    return absl::OutOfRangeError(made.message());
  if (made.ok()) made = MarkCheckpoint(next, sequence);
  if (!made.ok()) return made;
  std::error_code error;
  if (fs::exists(path)) fs::rename(path, old, error);
  if (!error) fs::rename(next, path, error);
  return error ? absl::InternalError(error.message()) : DB::Destroy(old);
}

absl::Status Replicate(const fs::path& from, const fs::path& to, bool follows) {
  const auto source = DB::Open(from, {.read_only = true});
  if (!source.ok()) return source.status();
  for (bool is_stale = !fs::exists(to);; is_stale = true) {
    absl::Status outcome = is_stale ? StartOver(**source, to) : absl::OkStatus();
    if (outcome.ok()) outcome = CatchUp(**source, to, follows);
    if (!absl::IsOutOfRange(outcome)) return outcome;
    std::cerr << "starting over: " << outcome.message() << '\n';
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool follows = argc == 4 && std::string_view(argv[3]) == "--follow";
  const absl::Status outcome =
      argc == 3 || follows ? Replicate(argv[1], argv[2], follows)
                           : absl::InvalidArgumentError("usage: replica SOURCE REPLICA [--follow]");
  if (!outcome.ok()) std::cerr << outcome.message() << '\n';
  return outcome.ok() ? 0 : 1;
}
