#include "tests/durability/crash_check.h"

#include <utility>

#include "tests/durability/database.h"

namespace siftdb::test {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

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
  return history.Allows(*recovered, crash);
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
  if (FilesEndingIn(image, ".sst").size() != stats.tables ||
      FilesEndingIn(image, ".wal").size() != 2) {
    return AssertionFailure() << "leftovers of the crash remain";
  }
  // New writes will build on what recovery shows, so no later crash may take it back.
  SimulatedFileSystem later = image.SyncedOnly();
  return Holds(OpenAndReadAll(later, kReadOnly), *shown) << "\nafter the recovery and a power loss";
}

}  // namespace siftdb::test
