// The Nth I/O fails, for every N, or the disk fills up, at every size.

#include <cstring>
#include <optional>

#include "absl/strings/match.h"
#include "tests/db/api/fixtures.h"
#include "tests/db/durability/crash_check.h"
#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

enum class Remedy { kResume, kReopen };

class IoFailureTest : public testing::TestWithParam<Script> {
 protected:
  // Runs `workload` into its failure, then repairs the disk and runs the rest.
  void RideOut(Workload& workload, int error_number, Remedy remedy) {
    std::optional<Io> struck;
    workload.Observe([&](const Io& io) {
      if (workload.files().counts().faults == 0) struck = io;
    });
    const absl::Status failure = workload.Run();
    workload.Observe(nullptr);
    // A compaction that would not fit is refused before any I/O fails.
    has_struck_ = workload.files().counts().faults > 0 || !failure.ok();
    if (!has_struck_) return;
    SCOPED_TRACE(testing::Message() << "first failure: " << *struck);
    if (failure.ok()) {
      // Only tidying up may fail in silence, and the look under a range deletion, which is then
      // kept. A start on a full disk tries its manifest again, once it has made room.
      const bool is_look =
          IsTableRead(*struck) && absl::StrContains(internal::ToAbsl(GetParam().steps), "cut");
      const bool is_retried =
          error_number == ENOSPC && std::string(struck->path).ends_with(internal::kNewManifestName);
      if (!is_look && !is_retried) {
        EXPECT_THAT(struck->kind, testing::AnyOf(IoKind::kRemove, IoKind::kList));
      }
    } else {
      ExpectRefusal(workload, failure, error_number);
    }
    ASSERT_TRUE(crashes_.Survives(workload.files(), workload.history()));

    workload.files().SetFault(std::nullopt);
    workload.files().SetCapacity(std::nullopt);
    if (!failure.ok()) {
      ASSERT_OK(remedy == Remedy::kResume && workload.db() ? workload.Resume() : workload.Reopen());
      ExpectDurable(workload);
      ASSERT_OK(workload.Run());
    }
    ASSERT_OK(workload.Reopen());
    ExpectDurable(workload);
    EXPECT_EQ(workload.files().counts().retried_syncs, 0);
  }

  void FailEachIo(Fault fault, Remedy remedy, uint64_t stride = 1) {
    for (; !HasFailure(); fault.skip += stride) {
      Workload workload(GetParam().steps);
      workload.files().SetFault(fault);
      RideOut(workload, fault.error_number, remedy);
      if (!has_struck_) break;
    }
    ReportCount("faults", fault.skip / stride);
  }

  bool has_struck_ = false;  // in the last `RideOut`

 private:
  static void ExpectRefusal(Workload& workload, const absl::Status& failure, int error_number) {
    const absl::StatusCode code = internal::SystemError(error_number, "", "").code();
    EXPECT_TRUE(HasCode(failure, code, std::strerror(error_number)));
    // A checkpoint also syncs the directory above.
    if (workload.verb() != "checkpoint") {
      EXPECT_TRUE(HasCode(failure, code, kDatabasePath));
    }
    DB* const db = workload.db();
    if (db == nullptr) return;
    EXPECT_TRUE(Holds(ReadAll(*db), workload.history().contents()));
    if (db->GetStats().write_error.ok()) {
      // A compaction that would not fit is refused before it can stop the writers.
      if (workload.verb() == "compact" && HasCode(failure, code, "cannot compact")) return;
      // These can fail in files that the database does not depend on, or for a compaction that
      // waits.
      EXPECT_THAT(workload.verb(),
                  testing::AnyOf("checkpoint", "huge", "ingest", "refilter", "wait"));
      return;
    }
    EXPECT_TRUE(HasCode(db->Put("refused", ""), code, std::strerror(error_number)));
    EXPECT_TRUE(HasCode(db->Flush(), code, std::strerror(error_number)));
  }

  // All acknowledged writes, and no others, are on the disk.
  static void ExpectDurable(Workload& workload) {
    SimulatedFileSystem image = workload.files().SyncedOnly();
    EXPECT_TRUE(Holds(OpenAndReadAll(image, kReadOnly), workload.history().contents()));
  }

  CrashCheck crashes_;
};

TEST_P(IoFailureTest, EachIoFailsOnceThenResume) { FailEachIo({}, Remedy::kResume); }

TEST_P(IoFailureTest, EachChangeFailsOnceThenReopen) {
  FailEachIo({.matches = IsChange}, Remedy::kReopen, Stride(GetParam().sample));
}

TEST_P(IoFailureTest, ChangesFailFromEachOnThenResume) {
  FailEachIo({.matches = IsChange, .persistent = true, .error_number = ENOSPC}, Remedy::kResume,
             Stride(GetParam().sample));
}

TEST_P(IoFailureTest, DiskFillsAtEachSizeThenResume) {
  uint64_t sizes = 0;
  for (uint64_t capacity_bytes = 0; !HasFailure(); capacity_bytes += 16 + capacity_bytes / 16) {
    SCOPED_TRACE(testing::Message() << "capacity " << capacity_bytes);
    Workload workload(GetParam().steps);
    workload.files().SetCapacity(capacity_bytes);
    RideOut(workload, ENOSPC, Remedy::kResume);
    if (!has_struck_) break;
    ++sizes;
  }
  ReportCount("full disks", sizes);
}

INSTANTIATE_TEST_SUITE_P(, IoFailureTest, testing::ValuesIn(kScripts),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace siftdb::test
