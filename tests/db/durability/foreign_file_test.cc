// Files that are not the database's own are never touched, whatever they are called.

#include <set>

#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

class ForeignFileTest : public testing::Test {
 protected:
  void Plant(const std::filesystem::path& name) {
    planted_.insert(kDatabasePath / name);
    workload_.files().WriteFile(kDatabasePath / name, "not yours");
  }

  void ExpectUntouchedByRun() {
    workload_.Observe([&](const Io& io) { EXPECT_FALSE(planted_.contains(io.path)) << io; });
    ASSERT_OK(workload_.Run());
    ASSERT_OK(workload_.Reopen());
    EXPECT_TRUE(Holds(ReadAll(*workload_.db()), workload_.history().contents()));
    const auto files = workload_.files().Files();
    for (const auto& path : planted_) {
      EXPECT_THAT(files, testing::Contains(testing::Pair(path, "not yours")));
    }
  }

  std::set<std::filesystem::path> planted_;
  Workload workload_{kSmallScript.steps};
};

TEST_F(ForeignFileTest, PresentBeforeTheDatabase) {
  for (const char* name : {"notes.txt", "LOG", "000001.log", "000002.wal", "MANIFEST.tmp", ".x"}) {
    Plant(name);
  }
  ExpectUntouchedByRun();
}

TEST_F(ForeignFileTest, NamedAlmostLikeItsOwn) {
  ASSERT_OK(workload_.Reopen());
  const std::string own = FilesEndingIn(workload_.files(), ".wal").at(0).stem();
  const std::string id = own.substr(own.find('-'));
  std::string other_id = id;
  other_id.back() = id.back() == '0' ? '1' : '0';
  for (const char* name : {"000123.sst", "000001.wal", "CURRENT", "MANIFEST-000004", "-.sst"}) {
    Plant(name);
  }
  for (const std::string& name :
       {"000003" + other_id + ".sst", "000001" + other_id + ".wal", own + ".wal.bak", own + ".ldb",
        "copy of " + own + ".wal", "0" + own + ".wal", "7" + id + ".sst", own + "0.sst", own}) {
    Plant(name);
  }
  ExpectUntouchedByRun();
}

TEST_F(ForeignFileTest, AnotherStoreIsNotTakenOver) {
  for (const char* name : {"000123.sst", "000123.ldb", "CURRENT", "MANIFEST"}) {
    SimulatedFileSystem files;
    files.WriteFile(std::filesystem::path(kDatabasePath) / name, "not yours");
    EXPECT_TRUE(RefusesToOpen(files, absl::StatusCode::kFailedPrecondition, name));
  }
}

}  // namespace
}  // namespace siftdb::test
