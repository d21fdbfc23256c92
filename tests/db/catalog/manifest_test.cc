// Writing the manifest and its edit log, and reading them back.

#include "db/catalog/manifest.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/catalog/manifest_reader.h"
#include "db/wal/wal_scanner.h"
#include "tests/db/format/manifest_samples.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

constexpr char kManifestPath[] = "/db/MANIFEST";

absl::StatusOr<ManifestState> ReadFrom(SimulatedFileSystem files) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, files.OpenDirectory("/db"));
  SIFTDB_ASSIGN_OR_RETURN(const std::optional<ManifestState> state, ReadManifest(*directory));
  return state.value();
}

size_t TableCount(const ManifestState& state) {
  return state.families.at(FamilyId::kDefault).tables.size();
}

class ManifestTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(files_.CreateDirectories("/db"));
    ASSERT_OK_AND_ASSIGN(directory_, files_.OpenDirectory("/db"));
  }

  // Leaves a whole manifest and an empty edit log.
  void Start(const ManifestState& state = {},
             uint64_t least_edit_log_bytes = Manifest::kLeastEditLogBytes) {
    numbers_.emplace(state.database, FileNumber{1});
    manifest_.emplace(*directory_, *numbers_, state, least_edit_log_bytes);
    ASSERT_OK(manifest_->Write({}));
  }

  absl::Status AddTable(Manifest::Turn turn = Manifest::Turn::kOneOfMany) {
    const FileMetadata table = {.number = numbers_->NewName(FileKind::kTable).number,
                                .bounds = {{"the first key", "the last key"}}};
    return manifest_->Write({.families = {{.added_tables = {table}}}}, turn);
  }

  ManifestState Stored() const { return ReadFrom(files_.SyncedOnly()).value(); }

  std::string EditLogPath() const {
    const ManifestState whole = ManifestState::Decode(files_.ReadFile(kManifestPath)).value();
    return "/db/" +
           FileName{FileKind::kEditLog, whole.edit_log.value().number, whole.database}.ToString();
  }

  // Writes three edits, and returns where each one's record ends.
  std::vector<uint64_t> WriteThreeEdits() {
    Start();
    for (int i = 0; i < 3; ++i) EXPECT_OK(AddTable());
    const std::string log = files_.ReadFile(EditLogPath());
    WalScanner scanner(log, DecodeWalHeader(log).value());
    std::vector<uint64_t> ends;
    while (const std::optional<WalRecord> record = scanner.Next()) {
      if (record->type == WalRecordType::kBatch) ends.push_back(scanner.offset());
    }
    EXPECT_EQ(ends.size(), 3);
    return ends;
  }

  absl::StatusOr<ManifestState> ReadWithEditLog(std::string log) const {
    SimulatedFileSystem files = files_.AfterKill();
    files.WriteFile(EditLogPath(), std::move(log));
    return ReadFrom(std::move(files));
  }

  SimulatedFileSystem files_;
  std::shared_ptr<Directory> directory_;
  std::optional<FileNumbers> numbers_;
  std::optional<Manifest> manifest_;
};

TEST_F(ManifestTest, StoresUpdatesDurablyAndRefusesThemAfterAFailure) {
  FileNumbers numbers(SampleManifest().database, FileNumber{1});
  Manifest manifest(*directory_, numbers, SampleManifest());
  EXPECT_EQ(numbers.NewName(FileKind::kTable).ToString(), "000300-deadbeef.sst");
  ASSERT_OK(manifest.Write({.removed_wals = {FileNumber{299}}}, Manifest::Turn::kLast));
  EXPECT_EQ(Stored().wals.size(), 1);
  EXPECT_EQ(Stored().counters.next_file_number, FileNumber{301});

  const ManifestEdit drop_a_log = {.removed_wals = {FileNumber{7}}};
  files_.SetFault(Fault{});
  EXPECT_TRUE(HasCode(manifest.Write(drop_a_log), StatusCode::kInternal));
  EXPECT_TRUE(HasCode(manifest.Write(drop_a_log), StatusCode::kInternal));
  EXPECT_EQ(Stored().wals.size(), 1);
  manifest.ForgetFailure();
  ASSERT_OK(manifest.Write(drop_a_log));
  EXPECT_EQ(Stored().wals.size(), 0);
}

TEST_F(ManifestTest, ListsNoFileWhoseNameAnotherWritersFailedSyncMayHaveLost) {
  for (const Manifest::Turn turn : {Manifest::Turn::kOneOfMany, Manifest::Turn::kLast}) {
    files_ = {};
    SetUp();
    Start();
    files_.SetFault(Fault{.error_number = ENOSPC});
    ASSERT_FALSE(directory_->SyncShared().ok());
    EXPECT_TRUE(HasCode(AddTable(turn), StatusCode::kResourceExhausted));
    EXPECT_EQ(TableCount(Stored()), 0);
    manifest_->ForgetFailure();
    ASSERT_OK(AddTable(turn));
    EXPECT_EQ(TableCount(Stored()), 1);
  }
}

TEST_F(ManifestTest, LeavesOnlyAMoveForTheNextEditToSync) {
  Start();
  ASSERT_OK(AddTable());
  const auto first_table = [](const ManifestState& state) {
    return state.families.at(FamilyId::kDefault).tables.begin()->second;
  };
  FileMetadata table = first_table(Stored());
  const auto move_to = [&](int level, std::optional<Sequence> flushed = {}) {
    table.level = level;
    return manifest_->Write({.families = {{.flushed_sequence = flushed,
                                           .removed_tables = {table.number},
                                           .added_tables = {table}}}});
  };
  ASSERT_OK(move_to(3));
  EXPECT_EQ(first_table(Stored()).level, 0);
  EXPECT_EQ(first_table(ReadFrom(files_.AfterKill()).value()).level, 3);
  ASSERT_OK(AddTable());
  EXPECT_EQ(first_table(Stored()).level, 3);
  ASSERT_OK(move_to(4, Sequence{9}));
  EXPECT_EQ(first_table(Stored()).level, 4);
  table.level = 5;
  const ValueFileMetadata values = {numbers_->NewName(FileKind::kTable).number, 100};
  ASSERT_OK(manifest_->Write({.families = {{.removed_tables = {table.number},
                                            .added_tables = {table},
                                            .added_value_files = {values}}}}));
  EXPECT_EQ(first_table(Stored()).level, 5);
}

TEST_F(ManifestTest, AppendsAnEditAndLeavesTheWholeAlone) {
  Start(SampleManifest());
  const std::string whole = files_.ReadFile(kManifestPath);
  ManifestState expected = Stored();
  numbers_->SkipTo(SampleEdit().counters.next_file_number);
  ASSERT_OK(manifest_->Write(SampleEdit()));
  expected.Apply(SampleEdit());
  EXPECT_EQ(Stored(), expected);
  EXPECT_EQ(files_.ReadFile(kManifestPath), whole);
}

TEST_F(ManifestTest, StoresNoEditThatDoesNotFit) {
  Start();
  const uint64_t changes = files_.counts().changes;
  EXPECT_TRUE(HasCode(manifest_->Write({.removed_wals = {FileNumber{9}}}), StatusCode::kInternal));
  EXPECT_EQ(files_.counts().changes, changes);
  EXPECT_OK(AddTable());
}

TEST_F(ManifestTest, AStoredEditThatDoesNotFitIsDataLoss) {
  Start();
  std::string log = files_.ReadFile(EditLogPath());
  const std::string edit = EncodeEdit({Stored().counters, {}, {}, {FileNumber{9}}});
  const WalRecordHead head({WalRecordType::kBatch, 0, 0, edit}, DecodeWalHeader(log).value(),
                           log.size());
  EXPECT_TRUE(HasCode(ReadWithEditLog(log.append(head.bytes()).append(edit)), StatusCode::kDataLoss,
                      ".edits, offset 28"));
}

TEST_F(ManifestTest, ATornTailLeavesTheEditsBeforeIt) {
  const std::vector<uint64_t> ends = WriteThreeEdits();
  const std::string log = files_.ReadFile(EditLogPath());
  for (size_t size = 0; size <= log.size(); ++size) {
    for (const std::string& tail :
         {std::string(), std::string(300, '\0'), std::string(300, '\xa5')}) {
      const std::string torn = log.substr(0, size) + tail;
      // The tail may begin with what was cut.
      const auto intact = static_cast<size_t>(std::ranges::mismatch(log, torn).in1 - log.begin());
      const auto state = ReadWithEditLog(torn);
      ASSERT_TRUE(
          HasCode(state, intact < kWalHeaderBytes ? StatusCode::kDataLoss : StatusCode::kOk))
          << size;
      if (!state.ok()) continue;
      ASSERT_EQ(TableCount(*state), std::ranges::upper_bound(ends, intact) - ends.begin()) << size;
    }
  }
}

TEST_F(ManifestTest, AFlippedBitInTheEditLogNeverLosesAnEditSilently) {
  const uint64_t last_mark = WriteThreeEdits().back();
  const std::string log = files_.ReadFile(EditLogPath());
  for (size_t bit = 0; bit < 8 * log.size(); ++bit) {
    std::string flipped = log;
    flipped[bit / 8] ^= 1 << bit % 8;
    const auto state = ReadWithEditLog(flipped);
    if (bit / 8 < last_mark) {
      ASSERT_TRUE(HasCode(state, StatusCode::kDataLoss, ".edits")) << bit;
    } else {
      ASSERT_EQ(TableCount(state.value()), 3) << bit;
    }
  }
}

TEST_F(ManifestTest, AMissingOrForeignEditLogIsDataLoss) {
  Start();
  EXPECT_TRUE(HasCode(ReadWithEditLog(EncodeWalHeader(WalId{1})), StatusCode::kDataLoss, ".edits"));
  files_.RemoveFile(EditLogPath());
  EXPECT_TRUE(HasCode(ReadFrom(files_.AfterKill()), StatusCode::kDataLoss, ".edits"));
}

TEST_F(ManifestTest, TheLastTurnLeavesOneFileOfWhichEveryBitCounts) {
  WriteThreeEdits();
  ASSERT_OK(manifest_->Write({}, Manifest::Turn::kLast));
  EXPECT_EQ(files_.Files().size(), 1);
  EXPECT_EQ(TableCount(Stored()), 3);
  const std::string whole = files_.ReadFile(kManifestPath);
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string flipped = whole;
    flipped[bit / 8] ^= 1 << bit % 8;
    ASSERT_TRUE(HasCode(ManifestState::Decode(flipped), StatusCode::kDataLoss)) << bit;
    ASSERT_TRUE(HasCode(ManifestState::Decode(whole.substr(0, bit / 8)), StatusCode::kDataLoss))
        << bit;
  }
}

TEST_F(ManifestTest, RollsOverToAWholeManifestThroughACrashAtAnyPoint) {
  Start({}, /*least_edit_log_bytes=*/200);
  size_t written = 0;
  uint64_t seed = 0;
  files_.Observe([&](const Io& io) {
    for (int i = 0; i < 4; ++i) {
      ASSERT_OK_AND_ASSIGN(const ManifestState state, ReadFrom(files_.AfterPowerLoss(++seed)));
      EXPECT_THAT(TableCount(state), testing::AnyOf(written, written + 1)) << io;
    }
  });
  int rollovers = 0;
  for (; written < 30; ++written) {
    const std::string before = EditLogPath();
    ASSERT_OK(AddTable());
    rollovers += EditLogPath() != before ? 1 : 0;
    EXPECT_EQ(files_.Files().size(), 2);
  }
  files_.Observe(nullptr);
  EXPECT_GE(rollovers, 3);
  EXPECT_EQ(TableCount(Stored()), written);
}

TEST_F(ManifestTest, AReaderThatLosesItsEditLogToARolloverStartsAgain) {
  WriteThreeEdits();
  bool rolled_over = false;
  files_.Observe([&](const Io& io) {
    if (io.kind == IoKind::kOpen && io.path.extension() == ".edits" &&
        !std::exchange(rolled_over, true)) {
      EXPECT_OK(manifest_->Write({}, Manifest::Turn::kLast));
    }
  });
  ASSERT_OK_AND_ASSIGN(const std::optional<ManifestState> state, ReadManifest(*directory_));
  EXPECT_TRUE(rolled_over);
  EXPECT_EQ(TableCount(state.value()), 3);
}

// Each table is about 45 bytes of the whole, and its edit about 85 of the log.
TEST_F(ManifestTest, BytesWrittenForEachEditDoNotGrowWithTheTables) {
  Start({}, /*least_edit_log_bytes=*/1000);
  uint64_t written_bytes = 0;
  for (uint64_t tables = 1; tables <= 3000; ++tables) {
    const uint64_t before = files_.UsedBytes();
    bool is_rewritten = false;
    files_.Observe([&](const Io& io) { is_rewritten |= io.kind == IoKind::kRename; });
    ASSERT_OK(AddTable());
    written_bytes += files_.UsedBytes() - (is_rewritten ? 0 : before);
    ASSERT_LT(written_bytes, 250 * tables) << tables;
  }
  files_.Observe(nullptr);
  EXPECT_EQ(TableCount(Stored()), 3000);
}

}  // namespace
}  // namespace siftdb::test
