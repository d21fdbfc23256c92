// Writing, reading and replaying logs.

#include <string>
#include <vector>

#include "db/wal/wal_scanner.h"
#include "db/wal/wal_writer.h"
#include "tests/db/wal/log_bytes.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

std::vector<WalRecord> RecordsOf(std::string_view log) {
  WalScanner reader = WalScanner::Open(log, DecodeWalHeader(log).value()).value();
  std::vector<WalRecord> records;
  while (const std::optional<WalRecord> record = reader.Next()) records.push_back(*record);
  return records;
}

TEST(WalRecord, IsIntactOnlyWholeInItsOwnPlaceAndLog) {
  const WalRecord record = {WalRecordType::kBatch, 1000, uint64_t{1} << 50, "body"};
  const std::string log = LogBytes(WalId{7}).Add(record).bytes();
  EXPECT_EQ(DecodeWalRecord(log, WalId{7}, kWalHeaderBytes), record);
  EXPECT_EQ(DecodeWalRecord(log, WalId{8}, kWalHeaderBytes), std::nullopt);
  EXPECT_EQ(DecodeWalRecord(' ' + log, WalId{7}, kWalHeaderBytes + 1), std::nullopt);
  for (size_t bit = 8 * kWalHeaderBytes; bit < 8 * log.size(); ++bit) {
    std::string flipped = log + std::string(200, '\0');
    flipped[bit / 8] ^= 1 << bit % 8;
    ASSERT_EQ(RecordsOf(flipped).size(), 0) << bit;
    ASSERT_EQ(RecordsOf(log.substr(0, bit / 8)).size(), 0) << bit;
  }
}

TEST(WalScanner, FindsClaimsBeyondDamageButNoneInsideAValue) {
  LogBytes inner(WalId{7});
  inner.Add({WalRecordType::kSyncMark, 9999, 0, {}});
  LogBytes log(WalId{7});
  log.Add({WalRecordType::kBatch, 0, 1, inner.bytes()});
  const uint64_t synced_bytes = log.bytes().size();
  std::string bytes = log.Sync().bytes() + std::string(100, '\0');
  bytes[kWalHeaderBytes] ^= 1;

  ASSERT_OK_AND_ASSIGN(WalScanner reader, WalScanner::Open(bytes, WalId{7}));
  EXPECT_EQ(reader.Next(), std::nullopt);
  EXPECT_EQ(reader.offset(), kWalHeaderBytes);
  EXPECT_EQ(reader.SyncedBytesClaimedAhead(), synced_bytes);
}

class WalWriterTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(files_.CreateDirectories("/db"));
    ASSERT_OK_AND_ASSIGN(const auto directory, files_.OpenDirectory("/db"));
    ASSERT_OK_AND_ASSIGN(
        writer_, WalWriter::Create(*directory, {FileKind::kWal, {}, {}}, WriteMode::kPlain));
  }

  SimulatedFileSystem files_;
  std::unique_ptr<WalWriter> writer_;
};

TEST_F(WalWriterTest, RecordsSayHowFarTheLogWasSynced) {
  ASSERT_OK(writer_->Append(WalRecordType::kBatch, 1, "first"));
  ASSERT_OK(writer_->Sync());
  const uint64_t synced_bytes = writer_->size_bytes();
  ASSERT_OK(writer_->Append(WalRecordType::kBatch, 2, "second"));
  ASSERT_OK(writer_->Finish());

  const std::string log = files_.ReadFile("/db/" + writer_->name().ToString());
  EXPECT_EQ(log.size(), writer_->size_bytes());
  EXPECT_EQ(DecodeWalHeader(log).value(), writer_->id());
  EXPECT_EQ(RecordsOf(log),
            (std::vector<WalRecord>{{WalRecordType::kBatch, 0, 1, "first"},
                                    {WalRecordType::kBatch, synced_bytes, 2, "second"}}));
}

TEST_F(WalWriterTest, DoesNothingMoreAfterAFailedSync) {
  ASSERT_OK(writer_->Append(WalRecordType::kBatch, 1, "first"));
  files_.SetFault(Fault{});
  const absl::Status failure = writer_->Sync();
  ASSERT_FALSE(failure.ok());
  const uint64_t changes = files_.counts().changes;
  EXPECT_EQ(writer_->Sync(), failure);
  EXPECT_EQ(writer_->Append(WalRecordType::kBatch, 2, "second"), failure);
  EXPECT_EQ(writer_->Finish(), failure);
  EXPECT_EQ(files_.counts().changes, changes);
}

// Logs with one letter as each key. A case is a few records and the keys that come back.
class ReplayTest : public testing::Test {
 protected:
  LogBytes& Write(LogBytes& log, std::string_view letters) {
    std::vector<Change> changes;
    for (size_t i = 0; i < letters.size(); ++i) {
      changes.push_back({EntryKind::kValue, letters.substr(i, 1), "value"});
    }
    return log.Batch(std::exchange(next_, next_ + letters.size()), changes);
  }

  static StoredLog Stored(const LogBytes& log, std::optional<size_t> cut_to = std::nullopt) {
    const WalId id = DecodeWalHeader(log.bytes()).value();
    return {log.bytes().substr(0, cut_to.value_or(std::string::npos)),
            {FileNumber{Raw(id)}, id, std::nullopt}};
  }

  absl::StatusOr<std::string> Keys(const std::vector<StoredLog>& logs,
                                   Sequence flushed = {}) const {
    Memtable memtable(1024);
    SIFTDB_RETURN_IF_ERROR(ReplayStored(logs, flushed, memtable, manifest_));
    std::string keys;
    MemtableIterator cursor(memtable);
    for (cursor.Seek(""); cursor.valid(); cursor.Next()) keys += cursor.key();
    return keys;
  }

  testing::AssertionResult LosesData(const std::vector<StoredLog>& logs, size_t offset) const {
    return HasCode(Keys(logs), StatusCode::kDataLoss,
                   "000001-00000000.wal, offset " + std::to_string(offset));
  }

  ManifestCounters manifest_;
  uint64_t next_ = 1;
  LogBytes first_{WalId{1}};
  LogBytes second_{WalId{2}};
};

TEST_F(ReplayTest, JoinsLogsAndSkipsWhatWasFlushed) {
  Write(first_, "ab").Sync();
  Write(second_.Continue(first_), "cd");
  const std::vector logs = {Stored(first_), Stored(second_), Stored(LogBytes(WalId{3}))};
  EXPECT_EQ(Keys(logs).value(), "abcd");
  EXPECT_EQ(Keys(logs, Sequence{2}).value(), "cd");
}

TEST_F(ReplayTest, DropsATornOrZeroedTailAsAWholeBatch) {
  const size_t safe = Write(first_, "a").Sync().bytes().size();
  Write(first_, "bc");
  for (size_t size = safe; size < first_.bytes().size(); ++size) {
    StoredLog log = Stored(first_, size);
    EXPECT_EQ(Keys({log}).value(), "a") << size;
    log.bytes.resize(1000);
    EXPECT_EQ(Keys({log}).value(), "a") << size;
  }
}

TEST_F(ReplayTest, DamageEndsHistoryUnlessItHadBeenSynced) {
  const size_t offset = Write(first_, "a").bytes().size();
  Write(Write(first_, "b"), "c");
  StoredLog unsynced = Stored(first_);
  StoredLog synced = Stored(first_.Sync());
  unsynced.bytes[offset] ^= 1;
  synced.bytes[offset] ^= 1;
  EXPECT_EQ(Keys({unsynced}).value(), "a");
  EXPECT_TRUE(LosesData({synced}, offset));
}

TEST_F(ReplayTest, ALongStretchOfZerosDoesNotHideThatItWasSynced) {
  const size_t offset = Write(first_, "a").bytes().size();
  const std::string value(2 << 20, 'v');
  const size_t end = first_.Batch(2, {{EntryKind::kValue, "b", value}}).bytes().size();
  StoredLog log = Stored(first_.Sync());
  log.bytes.replace(offset, end - offset, end - offset, '\0');
  EXPECT_TRUE(LosesData({log}, offset));
}

TEST_F(ReplayTest, AGapEndsHistoryUnlessALaterLogWasSynced) {
  const size_t offset = Write(first_, "a").bytes().size();
  Write(second_.Continue(Write(first_, "b")), "c");
  EXPECT_EQ(Keys({Stored(first_, offset), Stored(second_)}).value(), "a");
  EXPECT_TRUE(LosesData({Stored(first_, offset), Stored(second_.Sync())}, offset));
}

TEST_F(ReplayTest, TheNextLogRemembersWhatWasSynced) {
  const size_t offset = Write(first_, "a").bytes().size();
  second_.Continue(Write(first_, "b").Sync());
  EXPECT_TRUE(LosesData({Stored(first_, offset), Stored(second_)}, offset));
}

TEST_F(ReplayTest, ASealedLogMustBeWhole) {
  const size_t offset = Write(first_, "a").bytes().size();
  StoredLog log = Stored(Write(first_, "b"));
  log.listing.final_size_bytes = log.bytes.size();
  EXPECT_EQ(Keys({log}).value(), "ab");
  log.bytes.pop_back();
  EXPECT_TRUE(LosesData({log}, offset));
}

TEST_F(ReplayTest, RefusesAnotherLogAndOneWithoutAHeader) {
  EXPECT_TRUE(LosesData({{second_.bytes(), Stored(first_).listing}}, 0));
  EXPECT_TRUE(LosesData({Stored(first_, kWalHeaderBytes - 1)}, 0));
}

TEST_F(ReplayTest, RefusesAnIntactRecordThatMakesNoSense) {
  const size_t offset = Write(first_, "ab").bytes().size();
  const Change change = {EntryKind::kDeletion, "c"};
  std::vector<LogBytes> logs(4, first_);
  logs[0].Add({WalRecordType::kBatch, 0, 3, "\7"});
  logs[1].Batch(2, {change});
  logs[2].Batch(Raw(kMaxSequence), {change, change});
  logs[3].Batch(3, {{EntryKind::kDeletion, "c", {}, FamilyId{9}}});
  for (const LogBytes& log : logs) EXPECT_TRUE(LosesData({Stored(log)}, offset));
}

TEST_F(ReplayTest, AnEventTakesItsSequenceNumbersAndAddsNoKey) {
  manifest_.last_logged_event = Sequence{4};
  Write(first_, "a").Event(2, {WalEvent::Kind::kIngest, FamilyId::kDefault, 3, "default"});
  const size_t offset = first_.bytes().size();
  LogBytes reusing = first_;
  next_ = 4;
  EXPECT_TRUE(LosesData({Stored(Write(reusing, "b"))}, offset));
  EXPECT_EQ(Keys({Stored(Write(first_, "b"))}).value(), "ab");
}

TEST_F(ReplayTest, AnEventThatTheManifestLacksMustBeTheLastCommit) {
  Write(first_, "a");
  first_.Event(next_++, {WalEvent::Kind::kCreateFamily, FamilyId{1}, 1, "new"}).Sync();
  EXPECT_EQ(Keys({Stored(first_)}).value(), "a");
  const size_t offset = first_.bytes().size();
  EXPECT_TRUE(LosesData({Stored(Write(first_, "b"))}, offset));
}

TEST_F(ReplayTest, ALaterVersionsEventIsNotSkipped) {
  first_.Event(1, {WalEvent::Kind{4}, FamilyId::kDefault, 1, ""});
  EXPECT_TRUE(HasCode(Keys({Stored(first_)}), StatusCode::kUnimplemented, "upgrade"));
}

TEST_F(ReplayTest, RefusesTheReservedKindsOfEntry) {
  for (const EntryKind kind : {EntryKind{5}, EntryKind{7}}) {
    LogBytes log = first_;
    log.Batch(1, {{kind, "key", "long enough for a deadline"}});
    EXPECT_TRUE(LosesData({Stored(log)}, kWalHeaderBytes));
  }
}

}  // namespace
}  // namespace siftdb::test
