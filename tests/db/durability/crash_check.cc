#include "tests/db/durability/crash_check.h"

#include <utility>

#include "tests/db/durability/database.h"

namespace siftdb::test {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

namespace {

AssertionResult CheckpointsAreWholeOrAbsent(SimulatedFileSystem& image, const History& history) {
  for (const History::Checkpoint& checkpoint : history.checkpoints()) {
    if (!checkpoint.acknowledged && !image.Exists(checkpoint.path)) continue;
    AssertionResult whole =
        Holds(OpenAndReadAll(image, kReadOnly, checkpoint.path), history.contents(checkpoint));
    if (!whole) return whole << "\nin the checkpoint " << checkpoint.path;
  }
  return AssertionSuccess();
}

// A family's range deletions have a table of their own.
uint64_t TableFilesOf(DB& db) {
  uint64_t files = 0;
  for (const std::string& name : db.ListFamilies()) {
    const Stats stats = db.OpenFamily(name)->GetStats();
    files += stats.tables + (stats.range_deletions > 0 ? 1 : 0);
  }
  return files;
}

// If recovery went back further than some family's tables or range deletions reach, new writes
// would pass for old ones.
AssertionResult KeepsNewWrites(DB& db, const SimulatedFileSystem& files, Contents expected) {
  for (const std::string& name : db.ListFamilies()) {
    const absl::Status written = db.OpenFamily(name)->Put("key.0", "new");
    if (!written.ok()) return AssertionFailure() << written;
    expected[FullKey(name == kDefaultFamily ? "" : name, "key.0")] = "new";
  }
  SimulatedFileSystem later = files.AfterKill();
  return Holds(OpenAndReadAll(later, kReadOnly), expected) << "\nafter new writes and a kill";
}

}  // namespace

CrashCheck::CrashCheck() : seed_(static_cast<uint64_t>(GTEST_FLAG_GET(random_seed)) << 32) {}

AssertionResult CrashCheck::Survives(const SimulatedFileSystem& files, const History& history,
                                     Crash so_far) {
  AssertionResult result = Recovers(files.AfterKill(), history, so_far);
  if (!result) return result << "\nafter a kill";
  result = Recovers(files.SyncedOnly(), history, Crash::kPowerLoss);
  if (!result) return result << "\nafter losing all that was not synced";
  result = Recovers(files.AfterPowerLoss(++seed_), history, Crash::kPowerLoss);
  if (!result) return result << "\nafter a power loss with seed " << seed_;
  return result;
}

AssertionResult CrashCheck::SurvivesTwice(const SimulatedFileSystem& files,
                                          const History& history) {
  AssertionResult result = RecoversUnderFire(files.AfterKill(), history, Crash::kKill);
  if (!result) return result << "\nin the recovery from a kill";
  const uint64_t seed = ++seed_;
  result = RecoversUnderFire(files.AfterPowerLoss(seed), history, Crash::kPowerLoss);
  if (!result) return result << "\nin the recovery from a power loss with seed " << seed;
  return result;
}

AssertionResult CrashCheck::SurvivesOnAFullDisk(const SimulatedFileSystem& files,
                                                const History& history) {
  SimulatedFileSystem image = files.AfterKill();
  image.SetCapacity(image.UsedBytes());
  return RecoversUnderFire(std::move(image), history, Crash::kKill);
}

AssertionResult CrashCheck::Recovers(SimulatedFileSystem image, const History& history,
                                     Crash crash) {
  ++recoveries_;
  const absl::StatusOr<Contents> recovered = OpenAndReadAll(image, kWritable);
  if (!recovered.ok()) return AssertionFailure() << recovered.status();
  const AssertionResult allowed = history.Allows(*recovered, crash);
  return allowed ? CheckpointsAreWholeOrAbsent(image, history) : allowed;
}

AssertionResult CrashCheck::RecoversUnderFire(SimulatedFileSystem image, const History& history,
                                              Crash crash) {
  AssertionResult result = AssertionSuccess();
  image.Observe([&](const Io& io) {
    if (!result || !IsChange(io)) return;
    result = Survives(image, history, crash);
    if (!result) result << "\njust before: " << io;
  });
  const auto db = OpenOn(image);
  image.Observe(nullptr);
  if (!result) return result;
  if (!db.ok()) return AssertionFailure() << db.status();
  const absl::StatusOr<Contents> shown = ReadAll(**db);
  if (!shown.ok()) return AssertionFailure() << shown.status();
  result = history.Allows(*shown, crash);
  if (!result) return result;

  const Stats stats = (*db)->GetStats();
  if (absl::IsResourceExhausted(stats.write_error)) return Survives(image, history, crash);
  if (FilesEndingIn(image, ".sst").size() != TableFilesOf(**db) ||
      FilesEndingIn(image, ".wal").size() != 2) {
    return AssertionFailure() << "leftovers of the crash remain";
  }
  // New writes will build on what recovery shows, so no later crash may take it back.
  SimulatedFileSystem later = image.SyncedOnly();
  result = Holds(OpenAndReadAll(later, kReadOnly), *shown);
  if (!result) return result << "\nafter the recovery and a power loss";
  return KeepsNewWrites(**db, image, *shown);
}

}  // namespace siftdb::test
