// A file that is missing, cut short, swapped or from a newer version is named, and nothing changes.

#include "db/format/manifest_state.h"
#include "db/format/wal_format.h"
#include "table/format/footer.h"
#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"
#include "util/base/envelope.h"

namespace siftdb::test {
namespace {

using absl::StatusCode;

// Two tables, one of range deletions, a sealed log with records, a sealed empty one, and the
// manifest.
class WrongFileTest : public testing::Test {
 protected:
  static constexpr char kSteps[] = "open put put put put flush cut flush put put! put close";

  void SetUp() override {
    ASSERT_OK(workload_.Run());
    paths_ = Paths(files_);
    ASSERT_EQ(paths_.size(), 6);
  }

  static std::vector<std::filesystem::path> Paths(const SimulatedFileSystem& files) {
    std::vector<std::filesystem::path> paths;
    for (const auto& [path, contents] : files.Files()) {
      if (path.filename() != "LOCK") paths.push_back(path);
    }
    return paths;
  }

  testing::AssertionResult RefusesWith(const std::filesystem::path& path, std::string contents,
                                       StatusCode code = StatusCode::kDataLoss) {
    SimulatedFileSystem files = files_.AfterKill();
    files.WriteFile(path, std::move(contents));
    return RefusesToOpen(files, code, path);
  }

  // Gives the envelope of `size_bytes` at `offset` of the file the next version number.
  void ExpectNewerIsRefused(const std::filesystem::path& path, internal::EnvelopeFormat format,
                            size_t offset, size_t size_bytes) {
    std::string bytes = files_.ReadFile(path);
    std::string payload = bytes.substr(offset, size_bytes - internal::kEnvelopeBytes);
    ASSERT_EQ(internal::CloseEnvelope(payload, format), bytes.substr(offset, size_bytes));
    ++format.version;
    bytes.replace(offset, size_bytes, internal::CloseEnvelope(std::move(payload), format));
    EXPECT_TRUE(RefusesWith(path, bytes, StatusCode::kUnimplemented));
  }

  Workload workload_{kSteps};
  SimulatedFileSystem& files_ = workload_.files();
  std::vector<std::filesystem::path> paths_;
};

TEST_F(WrongFileTest, Missing) {
  for (const std::filesystem::path& path : paths_) {
    SimulatedFileSystem files = files_.AfterKill();
    files.RemoveFile(path);
    EXPECT_TRUE(RefusesToOpen(files, StatusCode::kDataLoss, path));
  }
}

TEST_F(WrongFileTest, MissingLiveLog) {
  ASSERT_OK(workload_.Reopen());
  ASSERT_OK(workload_.db()->Put("key", "value"));
  const std::vector<std::filesystem::path> logs = FilesEndingIn(files_, ".wal");
  ASSERT_FALSE(logs.empty());
  for (const std::filesystem::path& path : logs) {
    SimulatedFileSystem files = files_.AfterKill();
    files.RemoveFile(path);
    EXPECT_TRUE(RefusesToOpen(files, StatusCode::kDataLoss, path));
  }
}

TEST_F(WrongFileTest, TablesAloneAreNoEmptyDatabase) {
  for (const auto& [path, contents] : files_.Files()) {
    if (path.extension() != ".sst") files_.RemoveFile(path);
  }
  EXPECT_TRUE(RefusesToOpen(files_, StatusCode::kDataLoss, kManifestPath));
}

TEST_F(WrongFileTest, TruncatedToEveryLength) {
  uint64_t truncations = 0;
  for (const std::filesystem::path& path : paths_) {
    const std::string bytes = files_.ReadFile(path);
    for (size_t length = 0; length < bytes.size(); ++length, ++truncations) {
      ASSERT_TRUE(RefusesWith(path, bytes.substr(0, length))) << length << " bytes";
    }
  }
  ReportCount("truncations", truncations);
}

TEST_F(WrongFileTest, SwappedForAnotherOfTheSameDatabase) {
  for (const std::filesystem::path& path : paths_) {
    for (const std::filesystem::path& other : paths_) {
      if (other == path) continue;
      EXPECT_TRUE(RefusesWith(path, files_.ReadFile(other))) << other;
    }
  }
}

// The twin's files have the same numbers, sizes and entries.
TEST_F(WrongFileTest, SwappedForThatOfATwin) {
  Workload twin(kSteps);
  ASSERT_OK(twin.Run());
  const std::vector<std::filesystem::path> twin_paths = Paths(twin.files());
  for (size_t i = 0; i < paths_.size(); ++i) {
    EXPECT_TRUE(RefusesWith(paths_[i], twin.files().ReadFile(twin_paths.at(i))));
  }
}

// The first of them lists no file at all.
TEST_F(WrongFileTest, ManifestSwappedForEachThatAnotherDatabaseHad) {
  Workload other("open put flush close");
  other.Observe([&](const Io& io) {
    if (io.kind != IoKind::kRename) return;
    EXPECT_TRUE(RefusesWith(kManifestPath, other.files().ReadFile(io.path)));
  });
  ASSERT_OK(other.Run());
}

TEST(StaleManifestTest, IsRefusedUnlessNothingIsLost) {
  Workload workload("open put flush put open put flush compact put close");
  std::vector<std::string> manifests;
  workload.Observe([&](const Io& io) {
    if (io.kind == IoKind::kRename) manifests.push_back(workload.files().ReadFile(io.path));
  });
  ASSERT_OK(workload.Run());
  uint64_t refusals = 0;
  for (const std::string& manifest : manifests) {
    SimulatedFileSystem files = workload.files().AfterKill();
    files.WriteFile(kManifestPath, manifest);
    if (const auto contents = OpenAndReadAll(files, kReadOnly); contents.ok()) {
      EXPECT_EQ(*contents, workload.history().contents());
    } else {
      EXPECT_TRUE(RefusesToOpen(files, StatusCode::kDataLoss, kDatabasePath));
      ++refusals;
    }
  }
  ReportCount("stale manifests", refusals);
}

TEST_F(WrongFileTest, NewerManifest) {
  ExpectNewerIsRefused(kManifestPath, internal::kManifestFormat, 0,
                       files_.ReadFile(kManifestPath).size());
}

TEST_F(WrongFileTest, NewerLog) {
  for (const std::filesystem::path& path : FilesEndingIn(files_, ".wal")) {
    ExpectNewerIsRefused(path, internal::kWalFormat, 0, internal::kWalHeaderBytes);
  }
}

TEST_F(WrongFileTest, NewerTable) {
  constexpr size_t kFooterBytes = internal::Footer::kBytes;
  for (const std::filesystem::path& path : FilesEndingIn(files_, ".sst")) {
    ExpectNewerIsRefused(path, internal::kTableFormat, files_.ReadFile(path).size() - kFooterBytes,
                         kFooterBytes);
  }
}

}  // namespace
}  // namespace siftdb::test
