// A log's unsynced tail may be torn. Damage to what was synced is never taken for that.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "db/recovery/open_directory.h"
#include "db/wal/wal_scanner.h"
#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

// A record's place in its log.
struct RecordSpan {
  size_t begin;
  size_t end;
  internal::WalRecordType type;
};

std::vector<RecordSpan> RecordSpans(std::string_view log) {
  std::vector<RecordSpan> spans;
  internal::WalScanner reader(log, internal::DecodeWalHeader(log).value());
  for (size_t begin = reader.offset(); const auto record = reader.Next(); begin = reader.offset()) {
    spans.push_back({begin, reader.offset(), record->type});
  }
  return spans;
}

// `log` must have no zeros after its records.
std::string WithRecord(std::string log, const internal::WalRecord& record) {
  const internal::WalRecordHead head(record, internal::DecodeWalHeader(log).value(), log.size());
  return log.append(head.bytes()).append(record.body);
}

// Damages the start, the middle and the end of `record`, or every byte of a short one.
void ExpectFlipsAreLocated(SimulatedFileSystem& files, const std::filesystem::path& path,
                           const RecordSpan& record, uint64_t& flips) {
  const std::string log = files.ReadFile(path);
  const size_t length = record.end - record.begin;
  const size_t stride = length < 2000 ? 1 : (length - 1) / 2;
  for (size_t offset = record.begin; offset < record.end; offset += stride, ++flips) {
    files.WriteFile(path, WithFlippedBit(log, offset));
    ASSERT_TRUE(RefusesToOpen(files, absl::StatusCode::kDataLoss,
                              absl::StrCat(path.native(), ", offset ", record.begin, ":")))
        << "flipped a bit at " << offset;
  }
  files.WriteFile(path, log);
}

TEST(LogDamageTest, TornTailDropsOnlyTheRecordsThatItTouches) {
  Workload workload("open put batch! put batch delete put");
  std::vector<Contents> prefixes;
  workload.Observe([&](const Io&) {
    const Contents& contents = workload.history().contents();
    if (prefixes.empty() || prefixes.back() != contents) prefixes.push_back(contents);
  });
  ASSERT_OK(workload.Run());
  const std::filesystem::path path = LogsWithRecords(workload.files()).at(0);
  const std::string log = workload.files().ReadFile(path);
  const std::vector<RecordSpan> records = RecordSpans(log);

  uint64_t tails = 0;
  for (size_t cut = workload.files().SyncedOnly().ReadFile(path).find_last_not_of('\0') + 1;
       cut < records.back().end; ++cut) {
    const std::string head = log.substr(0, cut);
    for (const std::string& torn :
         {head, head + std::string(log.size() - cut, '\0'), head + std::string(100, '\xff')}) {
      const size_t intact = std::ranges::mismatch(torn, log).in1 - torn.begin();
      const auto whole_writes = std::ranges::count_if(records, [&](const RecordSpan& record) {
        return record.type == internal::WalRecordType::kBatch && record.end <= intact;
      });
      if (intact >= records.back().end) continue;
      SimulatedFileSystem files = workload.files().AfterKill();
      files.WriteFile(path, torn);
      ASSERT_TRUE(Holds(OpenAndReadAll(files, kWritable), prefixes.at(whole_writes)))
          << "torn at " << cut;
      ++tails;
    }
  }
  ReportCount("torn tails", tails);
}

TEST(LogDamageTest, HoleInTheUnsyncedTailDropsAllThatFollows) {
  Workload synced("open put batch!");
  Workload workload("open put batch! put batch put");
  ASSERT_OK(synced.Run());
  ASSERT_OK(workload.Run());
  SimulatedFileSystem files = workload.files().AfterKill();
  const std::filesystem::path path = LogsWithRecords(files).at(0);
  const std::string log = files.ReadFile(path);
  files.WriteFile(path, WithFlippedBit(log, RecordSpans(log).end()[-3].begin));
  EXPECT_TRUE(Holds(OpenAndReadAll(files, kWritable), synced.history().contents()));
}

// Each script ends in a synced write, which only the mark after it vouches for, or in a seal.
class SyncedLogTest : public testing::TestWithParam<Script> {};

TEST_P(SyncedLogTest, FlippedBitIsDataLossAtItsRecord) {
  Workload workload(GetParam().steps);
  ASSERT_OK(workload.Run());
  SimulatedFileSystem files = workload.files().AfterKill();
  const std::vector<std::filesystem::path> logs = LogsWithRecords(files);
  uint64_t flips = 0;
  for (const std::filesystem::path& path : logs) {
    std::vector<RecordSpan> records = RecordSpans(files.ReadFile(path));
    if (path == logs.back() && workload.db() != nullptr) records.pop_back();  // the unsynced mark
    records.push_back({0, internal::kWalHeaderBytes, {}});
    for (const RecordSpan& record : records) ExpectFlipsAreLocated(files, path, record, flips);
  }
  ReportCount("flipped bits", flips);
}

INSTANTIATE_TEST_SUITE_P(, SyncedLogTest,
                         testing::Values(Script{"Live", "open put put! batch delete put!"},
                                         Script{"Sealed", "open put put! batch delete put close"},
                                         Script{"Entries", "open create@a span cut brief@a put!"},
                                         Script{"Older", "open hold put fill put put!"}),
                         testing::PrintToStringParamName());

// The manifest's edit log, as a kill leaves it. A write follows each kind of edit.
class EditLogDamageTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(workload_.Run());
    files_ = workload_.files().AfterKill();
    path_ = FilesEndingIn(files_, ".edits").at(0);
    log_ = files_.ReadFile(path_);
    log_.resize(RecordSpans(log_).back().end);
  }

  Workload workload_{"open put flush create@a span cut@a flush ingest@a create@b span drop@b put!"};
  SimulatedFileSystem files_;
  std::filesystem::path path_;
  std::string log_;
};

TEST_F(EditLogDamageTest, FlippedBitIsDataLossAtItsRecord) {
  std::vector<RecordSpan> records = RecordSpans(log_);
  records.back() = {0, internal::kWalHeaderBytes, {}};  // in place of the unsynced mark
  uint64_t flips = 0;
  for (const RecordSpan& record : records) ExpectFlipsAreLocated(files_, path_, record, flips);
  ReportCount("flipped bits", flips);
}

TEST_F(EditLogDamageTest, TruncationIsRefusedUnlessNothingIsLost) {
  uint64_t refusals = 0;
  for (size_t length = 0; length < log_.size() && !HasFailure(); ++length) {
    SCOPED_TRACE(testing::Message() << length << " of " << log_.size() << " bytes");
    SimulatedFileSystem files = files_.AfterKill();
    files.WriteFile(path_, log_.substr(0, length));
    if (OpenOn(files, kReadOnly).ok()) {
      EXPECT_TRUE(Holds(OpenAndReadAll(files, kWritable), workload_.history().contents()));
    } else {
      EXPECT_TRUE(RefusesToOpen(files, absl::StatusCode::kDataLoss, kDatabasePath));
      ++refusals;
    }
  }
  ReportCount("refusals", refusals);
}

TEST_F(EditLogDamageTest, AnEditThatRepeatsAFamilysNameIsDataLoss) {
  ASSERT_OK_AND_ASSIGN(const auto manifest, internal::ReadManifestAt(files_, kDatabasePath));
  const internal::FamilyId id = manifest.counters.next_family_id;
  internal::ManifestEdit edit{.counters = manifest.counters,
                              .families = {{id, "a", manifest.families.begin()->second.settings}}};
  edit.counters.next_family_id = internal::FamilyId{internal::Raw(id) + 1};
  std::string body;
  edit.AppendTo(body);
  files_.WriteFile(path_, WithRecord(log_, {.body = body}));
  EXPECT_TRUE(RefusesToOpen(files_, absl::StatusCode::kDataLoss, path_));
}

TEST_F(EditLogDamageTest, ALongStretchOfZerosBeforeSyncedEditsIsDataLoss) {
  const std::string log = log_ + std::string(2 << 20, '\0');
  files_.WriteFile(path_, WithRecord(log, {internal::WalRecordType::kSyncMark, log.size(), 0, {}}));
  EXPECT_TRUE(RefusesToOpen(files_, absl::StatusCode::kDataLoss, path_));
}

TEST_F(EditLogDamageTest, MissingOrSwappedIsDataLoss) {
  files_.WriteFile(path_, files_.ReadFile(LogsWithRecords(files_).at(0)));
  EXPECT_TRUE(RefusesToOpen(files_, absl::StatusCode::kDataLoss, path_));
  files_.RemoveFile(path_);
  EXPECT_TRUE(RefusesToOpen(files_, absl::StatusCode::kDataLoss, path_));
}

TEST(LogDamageTest, AnEventPastTheLastSequenceNumberIsDataLoss) {
  Workload workload("open");
  ASSERT_OK(workload.Run());
  SimulatedFileSystem files = workload.files().AfterKill();
  const std::filesystem::path path = FilesEndingIn(files, ".wal").at(0);
  const std::string event =
      internal::WalEvent{internal::WalEvent::Kind::kIngest, {}, 2, "default"}.Encode();
  files.WriteFile(path,
                  WithRecord(files.ReadFile(path), {internal::WalRecordType::kEvent, 0,
                                                    internal::Raw(internal::kMaxSequence), event}));
  EXPECT_TRUE(RefusesToOpen(files, absl::StatusCode::kDataLoss, path));
}

TEST(LogDamageTest, ZeroedSectorAmongSyncedRecordsIsDataLoss) {
  Workload workload("open batch batch batch! put");
  ASSERT_OK(workload.Run());
  SimulatedFileSystem files = workload.files().AfterKill();
  const std::filesystem::path path = LogsWithRecords(files).at(0);
  files.WriteFile(path, files.ReadFile(path).replace(1024, 512, 512, '\0'));
  EXPECT_TRUE(RefusesToOpen(files, absl::StatusCode::kDataLoss, path));
}

// Only the manifest knows of the sync, by the edit that followed it.
TEST(LogDamageTest, LiveLogCutBeforeAnEventThatTookEffectIsDataLoss) {
  for (const char* steps :
       {"open put create@a", "open create@a put put create@b", "open create@a put ingest@a"}) {
    Workload workload(steps);
    ASSERT_OK(workload.Run());
    SimulatedFileSystem files = workload.files().AfterKill();
    const std::filesystem::path path = LogsWithRecords(files).back();
    const std::string log = files.ReadFile(path);
    const std::vector<RecordSpan> records = RecordSpans(log);
    ASSERT_GE(records.size(), 2) << steps;
    const RecordSpan& event = records[records.size() - 2];  // before the mark of its sync
    ASSERT_EQ(event.type, internal::WalRecordType::kEvent) << steps;
    files.WriteFile(path, log.substr(0, event.begin));
    EXPECT_TRUE(RefusesToOpen(files, absl::StatusCode::kDataLoss, path)) << steps;
  }
}

// Nothing that is left of the older log says how long it was, but its successor does.
TEST(LogDamageTest, SyncedOlderLogCutAtARecordIsDataLoss) {
  for (const char* steps : {"open hold put fill! put", "open hold put fill put!"}) {
    Workload workload(steps);
    ASSERT_OK(workload.Run());
    SimulatedFileSystem files = workload.files().AfterKill();
    ASSERT_EQ(LogsWithRecords(files).size(), 2);
    const std::filesystem::path path = LogsWithRecords(files).front();
    const std::string log = files.ReadFile(path);
    files.WriteFile(path, log.substr(0, RecordSpans(log).front().end));
    EXPECT_TRUE(RefusesToOpen(files, absl::StatusCode::kDataLoss, path)) << steps;
  }
}

}  // namespace
}  // namespace siftdb::test
