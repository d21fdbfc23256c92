// The layered golden databases, on a simulated disk. Opening one of version 1 to write migrates it,
// which must survive a crash or a failure at any I/O.

#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "db/api/open.h"
#include "db/format/manifest_state.h"
#include "db/recovery/open_directory.h"
#include "siftdb/db.h"
#include "tests/golden/golden_layers.h"
#include "tests/support/feed_text.h"
#include "tests/support/inline_executor.h"
#include "tests/support/manual_clock.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;
using std::chrono::years;

constexpr EnvelopeFormat kVersion1Manifest = {kManifestFormat.name, kManifestFormat.magic, 1};

// The parameter is the format version.
class LayeredTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    ASSERT_OK(stored_.CreateDirectories("/db"));
    const std::filesystem::path data = SIFTDB_GOLDEN_DATA;
    for (const std::filesystem::path& path :
         std::filesystem::directory_iterator(data / (GetParam() == 1 ? "layered" : "v2/layered"))) {
      std::ostringstream bytes;
      bytes << std::ifstream(path, std::ios::binary).rdbuf();
      stored_.WriteFile("/db" / path.filename(), bytes.str());
    }
  }

  absl::StatusOr<std::unique_ptr<DB>> Open(SimulatedFileSystem& files, bool read_only = false,
                                           uint64_t history_bytes = 0) {
    Options options = LayersOptions();
    if (history_bytes > 0) options.history_bytes = history_bytes;
    options.create_if_missing = false;
    options.read_only = read_only;
    return OpenDatabase("/db", options,
                        {.file_system = &files,
                         .clock = &clock_,
                         .executor = std::make_shared<InlineExecutor>(),
                         .disk_reserve_bytes = 1000});
  }

  // One scan of each family, which is quick enough to repeat at every I/O.
  absl::Status CheckRows(DB& db) const {
    if (db.ListFamilies().size() != contents_.size()) return absl::InternalError("wrong families");
    for (const auto& [name, rows] : contents_) {
      SIFTDB_ASSIGN_OR_RETURN(Family family, db.OpenFamily(name));
      SIFTDB_RETURN_IF_ERROR(CheckScan(family, rows, {}, rows.size() + 1));
    }
    return absl::OkStatus();
  }

  // To a reader, and then to a writer.
  absl::Status CheckOpens(SimulatedFileSystem files) {
    for (const bool read_only : {true, false}) {
      SIFTDB_ASSIGN_OR_RETURN(const auto db, Open(files, read_only));
      SIFTDB_RETURN_IF_ERROR(CheckRows(*db));
    }
    return absl::OkStatus();
  }

  void ExpectWhole(DB& db, years age = {}) const {
    for (const auto& [name, rows] : LayersContents(GetParam(), age)) {
      ASSERT_OK_AND_ASSIGN(Family family, db.OpenFamily(name));
      EXPECT_OK(CheckContents(family, rows)) << name;
    }
    EXPECT_THAT(db.ListFamilies(),
                testing::ElementsAre(kDefaultFamily, "tuned", "timed", "overlap", "late"));
    EXPECT_EQ(db.GetFamilyOptions()->filter.bits_per_key, LayersOptions().filter_bits_per_key);
    for (auto [name, written] : LayersFamilies()) {
      ASSERT_OK_AND_ASSIGN(const FamilyOptions stored, db.OpenFamily(name)->GetFamilyOptions());
      ASSERT_EQ(stored.merge_operator != nullptr, written.merge_operator != nullptr) << name;
      written.merge_operator = stored.merge_operator;
      EXPECT_TRUE(stored == written) << name;
    }
  }

  SimulatedFileSystem stored_;
  ManualClock clock_;
  const std::map<std::string, Model> contents_ = LayersContents(GetParam(), {});
};

class LayeredVersion1Test : public LayeredTest {};

TEST_P(LayeredTest, HasWhatItWasMadeToShow) {
  ASSERT_OK_AND_ASSIGN(const ManifestState manifest, ReadManifestAt(stored_, "/db"));
  EXPECT_EQ(OpenEnvelope(stored_.ReadFile("/db/MANIFEST"), kVersion1Manifest).ok(),
            GetParam() == 1);
  std::set<Epoch> level0_runs;
  for (const auto& [number, table] : manifest.families.at(FamilyId::kDefault).tables) {
    if (table.level == 0) level0_runs.insert(table.epoch);
  }
  EXPECT_EQ(level0_runs.size(), 3);
  EXPECT_EQ(manifest.wals.rbegin()->second.final_size_bytes, std::nullopt);
}

TEST_P(LayeredTest, AReaderSeesAllOfItAndChangesNoFile) {
  const auto before = stored_.Files();
  const uint64_t changes = stored_.counts().changes;
  ASSERT_OK_AND_ASSIGN(const auto db, Open(stored_, /*read_only=*/true));
  ASSERT_OK(db->Refresh());
  ExpectWhole(*db);
  ASSERT_OK(db->Close());
  EXPECT_EQ(stored_.counts().changes, changes);
  EXPECT_TRUE(stored_.Files() == before);
}

TEST_P(LayeredTest, DeadlinesOutliveReopeningAndCompaction) {
  years reached{};
  for (const years age : {years(0), years(40), years(75), years(150)}) {
    clock_.Advance(age - std::exchange(reached, age));
    SimulatedFileSystem files = stored_.AfterKill();
    for (int opening = 0; opening < 3; ++opening) {
      ASSERT_OK_AND_ASSIGN(const auto db, Open(files));
      ExpectWhole(*db, age);
      ASSERT_OK(opening == 1 ? db->Compact() : absl::OkStatus());
    }
  }
}

TEST_P(LayeredTest, NewWritesComeAfterAllThatItHolds) {
  std::map<std::string, Model> contents = contents_;
  for (int opening = 0; opening < 3; ++opening) {
    ASSERT_OK_AND_ASSIGN(const auto db, Open(stored_));
    for (auto& [name, rows] : contents) {
      ASSERT_OK_AND_ASSIGN(Family family, db->OpenFamily(name));
      ASSERT_OK(CheckContents(family, rows)) << name;
      for (int row = 10 + opening; row < 45; row += 3) {
        const std::string key = "row/0" + std::to_string(row);
        ASSERT_OK(family.Put(key, rows[key] = "new"));
      }
      ASSERT_OK(family.Flush());
      ASSERT_OK(CheckContents(family, rows)) << name;
    }
  }
}

TEST_P(LayeredTest, AReaderFollowsItThroughTheFirstWriter) {
  ASSERT_OK_AND_ASSIGN(const auto reader, Open(stored_, /*read_only=*/true));
  ASSERT_OK_AND_ASSIGN(const auto writer, Open(stored_));
  ASSERT_OK(writer->Compact());
  ASSERT_OK(reader->Refresh());
  ExpectWhole(*reader);
}

// Compaction is free to rewrite tables afterwards, so this looks at the first manifest written.
TEST_P(LayeredTest, TheFirstWriterKeepsEveryTableAsItIs) {
  ASSERT_OK_AND_ASSIGN(const ManifestState old, ReadManifestAt(stored_, "/db"));
  const std::string old_bytes = stored_.ReadFile("/db/MANIFEST");
  SimulatedFileSystem files = stored_.AfterKill();
  std::optional<SimulatedFileSystem> migrated;
  files.Observe([&](const Io&) {
    if (!migrated.has_value() && files.ReadFile("/db/MANIFEST") != old_bytes)
      migrated = files.AfterKill();
  });
  ASSERT_OK(Open(files));
  ASSERT_TRUE(migrated.has_value());

  ASSERT_OK_AND_ASSIGN(const ManifestState now, ReadManifestAt(*migrated, "/db"));
  for (const auto& [id, family] : old.families) {
    for (const auto& [number, table] : family.tables) {
      // The log's range deletions are added to those.
      if (table.level == kRangeTombstoneLevel) continue;
      const std::string path = "/db/" + FileName{FileKind::kTable, number, old.database}.ToString();
      ASSERT_TRUE(now.families.at(id).tables.contains(number)) << path;
      EXPECT_EQ(now.families.at(id).tables.at(number).level, table.level) << path;
      EXPECT_TRUE(migrated->ReadFile(path) == stored_.ReadFile(path)) << path;
    }
  }
}

TEST_P(LayeredTest, ACrashAtAnyPointLosesNothing) {
  // Checked afterwards, as the thread that makes an I/O may hold the engine's locks.
  std::vector<std::pair<Io, SimulatedFileSystem>> kills;
  stored_.Observe([&](const Io& io) {
    if (IsChange(io)) kills.emplace_back(io, stored_.AfterKill());
  });
  ASSERT_OK_AND_ASSIGN(const auto db, Open(stored_));
  ASSERT_OK(db->Close());
  stored_.Observe(nullptr);
  EXPECT_GT(kills.size(), 30);
  EXPECT_OK(CheckOpens(stored_.SyncedOnly()));

  uint64_t seed = 0;
  for (const auto& [io, files] : kills) {
    ASSERT_OK(CheckOpens(files.AfterKill())) << io;
    ASSERT_OK(CheckOpens(files.SyncedOnly())) << io;
    for (int i = 0; i < 3; ++i)
      ASSERT_OK(CheckOpens(files.AfterPowerLoss(++seed))) << io << ", seed " << seed;
  }
}

TEST_P(LayeredTest, AFailureOfAnyIoLosesNothing) {
  for (Fault fault :
       {Fault{}, Fault{.matches = IsChange, .persistent = true, .error_number = ENOSPC}}) {
    for (bool struck = true; struck; ++fault.skip) {
      SCOPED_TRACE(testing::Message() << "error " << fault.error_number << " at " << fault.skip);
      SimulatedFileSystem files = stored_.AfterKill();
      files.SetFault(fault);
      if (const auto db = Open(files); db.ok()) (*db)->Close().IgnoreError();
      struck = files.counts().faults > 0;
      ASSERT_OK(CheckOpens(files.AfterPowerLoss(fault.skip)));
      // What a failed sync left readable must not be built on.
      files.SetFault(std::nullopt);
      ASSERT_OK(Open(files));
      ASSERT_OK(CheckOpens(files.SyncedOnly()));
    }
    EXPECT_GT(fault.skip, 30);
  }
}

// A version 1 release reads the manifest before it touches anything, whether to write, to read or
// to destroy. So at no moment may a manifest that it accepts list a file that it would not.
TEST_P(LayeredTest, Version1IsStoppedAtTheManifestOrFindsItsOwnFiles) {
  const auto original = stored_.Files();
  const auto check = [&](const SimulatedFileSystem& files) {
    const auto opened = OpenEnvelope(files.ReadFile("/db/MANIFEST"), kVersion1Manifest).status();
    if (!opened.ok()) {
      EXPECT_TRUE(HasCode(opened, absl::StatusCode::kUnimplemented));
      return;
    }
    for (const auto& [path, bytes] : original)
      EXPECT_TRUE(files.Exists(path) && files.ReadFile(path) == bytes) << path;
  };
  uint64_t seed = 0;
  stored_.Observe([&](const Io&) {
    check(stored_);
    check(stored_.AfterPowerLoss(++seed));
  });
  ASSERT_OK_AND_ASSIGN(const auto db, Open(stored_));
  const auto refusal = [&] {
    return OpenEnvelope(stored_.SyncedOnly().ReadFile("/db/MANIFEST"), kVersion1Manifest).status();
  };
  EXPECT_TRUE(HasCode(refusal(), absl::StatusCode::kUnimplemented, "version 2"));
  ASSERT_OK(db->Close());
  EXPECT_TRUE(HasCode(refusal(), absl::StatusCode::kUnimplemented, "version 2"));
}

TEST_P(LayeredVersion1Test, OverwrittenTablesGoThoughTheyHaveNoSamples) {
  ASSERT_OK_AND_ASSIGN(const auto db, Open(stored_));
  ASSERT_OK_AND_ASSIGN(Family family, db->OpenFamily("tuned"));
  const auto runs_after_putting = [&](const std::string& suffix) {
    for (const auto& [key, value] : contents_.at("tuned")) EXPECT_OK(family.Put(key + suffix, ""));
    EXPECT_OK(family.Flush());
    EXPECT_OK(db->WaitForCompactions());
    return family.GetStats().sorted_runs;
  };
  EXPECT_GT(runs_after_putting(" and a new key"), 1);
  EXPECT_EQ(runs_after_putting(""), 1);
}

TEST_P(LayeredVersion1Test, ItsHistoryBeginsWithTheMigration) {
  EXPECT_TRUE(HasCode(Open(stored_, /*read_only=*/true).value()->Changes({}),
                      absl::StatusCode::kFailedPrecondition, "version 1"));
  ASSERT_OK_AND_ASSIGN(const auto db,
                       Open(stored_, /*read_only=*/false, /*history_bytes=*/1 << 20));
  ASSERT_OK(db->Put("first", "1"));
  EXPECT_TRUE(HasCode(db->Changes({}), absl::StatusCode::kOutOfRange));
  EXPECT_THAT(ChangesSince(*db, db->OldestSequence().value()),
              testing::MatchesRegex("[0-9]+ put first 1\n"));
}

INSTANTIATE_TEST_SUITE_P(Versions, LayeredVersion1Test, testing::Values(1),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Versions, LayeredTest, testing::Values(1, 2),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace siftdb::test
