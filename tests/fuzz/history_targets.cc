// The change feed's reading of a log, and the list of a backup.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "db/backup/backup_list.h"
#include "db/feed/feed_reader.h"
#include "tests/db/wal/log_bytes.h"
#include "tests/fuzz/targets.h"
#include "tests/support/simulated_file_system.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {

using namespace internal;

namespace {

constexpr WalId kFeedLogId{5};

std::vector<std::string> FeedSeeds() {
  LogBytes log(kFeedLogId);
  log.Batch(1,
            {{EntryKind::kValue, "key", "value", {}, WallTime()}, {EntryKind::kDeletion, "gone"}});
  log.Event(5, {WalEvent::Kind::kIngest, {}, 2, "default"}).Sync().Batch(9, {});
  return {log.Batch(9, {{EntryKind::kRangeDeletion, "a", "b"}}).bytes()};
}

bool FuzzFeed(std::string_view input) {
  std::string log(input);
  RepairRecords(log, kFeedLogId);
  ManifestState manifest{.counters = {.last_sequence = kMaxSequence,
                                      .last_event_sequence = kMaxSequence,
                                      .last_logged_event = kMaxSequence}};
  manifest.wals[FileNumber{1}] = {FileNumber{1}, kFeedLogId, log.size()};
  SimulatedFileSystem files;
  Require(files.CreateDirectories("/db").ok(), "there is a directory");
  files.WriteFile("/db/" + FileName{FileKind::kWal, FileNumber{1}, {}}.ToString(), log);
  files.WriteFile("/db/MANIFEST", manifest.Encode());

  const std::shared_ptr<Directory> directory = files.OpenDirectory("/db").value();
  FeedReader feed(*directory, {}, {}, {});
  for (SequenceNumber last{};;) {
    if (!Accepted(feed.Fill(kMaxSequence))) return false;
    const std::optional<FeedEvent> event = feed.Take(kMaxSequence);
    if (!event.has_value()) return true;
    Require(event->sequence > std::exchange(last, event->sequence), "a feed's numbers rise");
    for (const Mutation& mutation : event->mutations)
      Require(mutation.kind <= Mutation::Kind::kMerge && !mutation.family.empty(),
              "a change is whole");
  }
}

std::vector<std::string> BackupListSeeds() {
  return {BackupList{
      BackupId{3},
      WallTime(),
      Sequence{9},
      100,
      {{"000001-00000000.sst", 5000, {TailHash{1}, ContentHash{2}}}, {kManifestName, 80, {}}}}
              .Encode()};
}

bool FuzzBackupList(std::string_view input) {
  std::string bytes(input);
  RepairEnvelope(bytes);
  const absl::StatusOr<BackupList> list = BackupList::Decode(bytes);
  if (!Accepted(list.status())) return false;
  Require(BackupList::Decode(list->Encode()) == list, "a backup's list survives encoding");
  for (const BackedUpFile& file : list->files) {
    Require(file.name.find('/') == std::string::npos, "a name stays in its directory");
    Require(ContentName::Parse(file.content.ToString()) == file.content, "a name is read back");
  }
  return true;
}

}  // namespace

std::vector<FuzzTarget> HistoryFuzzTargets() {
  return {{"feed", FeedSeeds, FuzzFeed}, {"backup_list", BackupListSeeds, FuzzBackupList}};
}

}  // namespace siftdb::test
