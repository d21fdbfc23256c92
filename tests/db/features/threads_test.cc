// Each rare operation raced against reads and writes, mostly for ThreadSanitizer's benefit.

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/db/features/fixture.h"
#include "tests/soak/crew.h"

namespace siftdb::test {
namespace {

// Every batch adds one to a counter in each of two families, so any one moment shows them equal.
class FeatureRaceTest : public testing::Test {
 protected:
  static constexpr int kRounds = 12;

  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(db_, DB::Open("/db", options_));
    ASSERT_OK(db_->CreateFamily("twin", {.merge_operator = CounterOperator()}));
    ASSERT_OK(WriteToBoth());
  }

  absl::Status WriteToBoth() {
    SIFTDB_ASSIGN_OR_RETURN(const Family twin, db_->OpenFamily("twin"));
    const uint64_t number = ++started_;
    WriteBatch batch;
    batch.Merge("count", "1");
    batch.In(twin).Merge("count", "1");
    batch.Put(NumberedKey(number % 500), std::string(500, 'v'));
    if (number % 50 == 0) batch.DeleteRange(NumberedKey(100), NumberedKey(300));
    SIFTDB_RETURN_IF_ERROR(db_->Write(batch, {.skip_log = number % 7 == 0}));
    ++acknowledged_;
    return db_->Put("brief", "", {.time_to_live = 1ms});
  }

  static absl::Status CheckCounters(DB& db, uint64_t at_least) {
    SIFTDB_ASSIGN_OR_RETURN(Family twin, db.OpenFamily("twin"));
    const Snapshot snapshot = db.GetSnapshot();
    SIFTDB_ASSIGN_OR_RETURN(const std::string count, db.Get("count", {.snapshot = &snapshot}));
    if (std::stoull(count) < at_least) return absl::InternalError("a write was lost");
    return CheckContents(twin, {{"count", count}}, {.snapshot = &snapshot});
  }

  absl::Status ReadEverything() {
    db_->GetStats();
    if (!db_->MayContain("count")) return absl::InternalError("MayContain was wrong");
    SIFTDB_RETURN_IF_ERROR(db_->ApproximateSize().status());
    SIFTDB_RETURN_IF_ERROR(db_->Scan({}, [](std::string_view, std::string_view) { return true; }));
    return CheckCounters(*db_, acknowledged_);
  }

  // Runs each of `jobs` for `kRounds` in a thread of its own, beside a writer and a reader.
  absl::Status Race(const std::vector<std::function<absl::Status(int round)>>& jobs) {
    Crew crew;
    crew.Repeat([this] { return WriteToBoth(); });
    crew.Repeat([this] { return ReadEverything(); });
    for (const auto& job : jobs) {
      crew.Start([&job] {
        for (int round = 0; round < kRounds; ++round) SIFTDB_RETURN_IF_ERROR(job(round));
        return absl::OkStatus();
      });
    }
    return crew.Finish();
  }

  absl::Status CheckpointAndCheck(int round) {
    const std::string path = "/copy" + std::to_string(round);
    const uint64_t before = acknowledged_;
    SIFTDB_RETURN_IF_ERROR(db_->Checkpoint(path));
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> copy, DB::Open(path, options_));
    return CheckCounters(*copy, before);
  }

  absl::Status IngestAndCheck(int round) {
    const std::string name = "/table" + std::to_string(round);
    SIFTDB_ASSIGN_OR_RETURN(TableWriter writer,
                            TableWriter::Create(name, {.file_system = options_.file_system}));
    SIFTDB_RETURN_IF_ERROR(writer.Put("a", name));
    SIFTDB_RETURN_IF_ERROR(writer.Put("z", name));
    SIFTDB_RETURN_IF_ERROR(writer.Finish());
    SIFTDB_RETURN_IF_ERROR(db_->Ingest({name}));
    return CheckLookup(*db_, {{"z", name}}, "z");
  }

  absl::Status Refilter(int round) {
    return db_->RebuildFilters({.bits_per_key = 1.0 * round,
                                .kind = static_cast<FilterKind>(round % 4),
                                .prefix_length = static_cast<size_t>(round % 2)});
  }

  absl::Status CreateAndDrop() {
    SIFTDB_ASSIGN_OR_RETURN(Family family, db_->CreateFamily("passing"));
    SIFTDB_RETURN_IF_ERROR(family.Put("k", "v"));
    SIFTDB_RETURN_IF_ERROR(db_->OpenFamily("passing", {.time_to_live = 1ms}).status());
    SIFTDB_RETURN_IF_ERROR(family.Flush());
    return db_->DropFamily("passing");
  }

  // Any of these calls may find the family gone.
  absl::Status UsePassingFamily() {
    SIFTDB_ASSIGN_OR_RETURN(Family family, db_->OpenFamily("passing"));
    SIFTDB_RETURN_IF_ERROR(family.Put("other", "v"));
    SIFTDB_RETURN_IF_ERROR(family.Contains("k").status());
    SIFTDB_RETURN_IF_ERROR(family.Compact());
    return family.RebuildFilters({});
  }

  static absl::Status UnlessRefused(const absl::Status& status) {
    return absl::IsFailedPrecondition(status) ? absl::OkStatus() : status;
  }

  const Options options_ = {.write_buffer_size = kMinWriteBufferBytes,
                            .merge_operator = CounterOperator(),
                            .memory_budget = std::make_shared<MemoryBudget>(kMinMemoryBudgetBytes),
                            .file_system = std::make_shared<MemoryFileSystem>()};
  std::unique_ptr<DB> db_;
  std::atomic<uint64_t> started_ = 0;
  std::atomic<uint64_t> acknowledged_ = 0;
};

TEST_F(FeatureRaceTest, CheckpointsIngestionsAndNewFilters) {
  EXPECT_OK(
      Race({[&](int round) { return CheckpointAndCheck(round); },
            [&](int round) { return IngestAndCheck(round); },
            [&](int round) { return Refilter(round); }, [&](int) { return db_->Compact(); }}));
}

TEST_F(FeatureRaceTest, FamiliesComeAndGo) {
  Crew user;
  user.Repeat([&] { return UnlessRefused(UsePassingFamily()); });
  EXPECT_OK(Race({[&](int) { return CreateAndDrop(); },
                  [&](int round) { return CheckpointAndCheck(round); },
                  [&](int) { return db_->Flush(); }}));
  EXPECT_OK(user.Finish());
}

TEST_F(FeatureRaceTest, CloseCutsEverythingShortAndLosesNothing) {
  std::atomic<int> names = 0;
  for (int round = 0; round < kRounds; ++round) {
    Crew crew;
    crew.Repeat([&] { return UnlessRefused(WriteToBoth()); });
    crew.Repeat([&] { return UnlessRefused(ReadEverything()); });
    crew.Repeat([&] { return UnlessRefused(CheckpointAndCheck(++names)); });
    crew.Repeat([&] { return UnlessRefused(IngestAndCheck(++names)); });
    crew.Repeat([&] { return UnlessRefused(Refilter(round)); });
    crew.Repeat([&] { return UnlessRefused(CreateAndDrop()); });
    for (int i = 0; i < 10 * round; ++i) ASSERT_OK(WriteToBoth());
    ASSERT_OK(db_->Close());
    ASSERT_OK(crew.Finish());

    ASSERT_OK_AND_ASSIGN(db_, DB::Open("/db", options_));
    ASSERT_EQ(db_->Get("count").value(), std::to_string(acknowledged_));
    ASSERT_OK(CheckCounters(*db_, acknowledged_));
    ASSERT_OK(UnlessRefused(db_->DropFamily("passing")));
  }
}

}  // namespace
}  // namespace siftdb::test
