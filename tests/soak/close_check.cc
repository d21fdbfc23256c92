#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "siftdb/db.h"
#include "tests/soak/crew.h"
#include "tests/soak/thread_checks.h"
#include "tests/support/model_checks.h"
#include "tests/support/model_generator.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

// Repeats `call` until it fails, which it may do only because the database was closed.
void RepeatUntilClosed(Crew& crew, Crew::Job call) {
  crew.Start([call = std::move(call)] {
    absl::Status status;
    while ((status = call()).ok()) std::this_thread::yield();
    return absl::IsFailedPrecondition(status) ? absl::OkStatus() : status;
  });
}

// `fixed` is never written again. The writers add what was acknowledged to their models.
absl::Status CloseDuringCalls(DB& db, const Trial& trial, ModelGenerator& random,
                              const Model& fixed, std::array<Model, 2>& written) {
  const ReadOptions only_fixed = {.prefix = "fixed"};
  std::atomic<int64_t> writes_left = static_cast<int64_t>(random.Below(400));
  Crew crew;
  for (size_t writer = 0; writer < written.size(); ++writer) {
    RepeatUntilClosed(crew, [&, writer, data = ModelGenerator(random.Below(UINT64_MAX))]() mutable {
      const std::string key = absl::StrCat(writer, "/", data.Below(500));
      const std::string value = data.Bytes(data.Below(1000));
      absl::Status status = db.Put(key, value, trial.write_options);
      if (status.ok()) written[writer][key] = value;
      // Both may close, and a writer that fails must not leave the others running.
      if (--writes_left <= 0 || !status.ok()) SIFTDB_RETURN_IF_ERROR(db.Close());
      return status;
    });
  }
  RepeatUntilClosed(crew, [&] { return CheckContents(db, fixed, only_fixed); });
  RepeatUntilClosed(crew, [&] {
    const Snapshot snapshot = db.GetSnapshot();
    return CheckScan(db, fixed, {.snapshot = &snapshot, .prefix = "fixed"}, fixed.size());
  });
  RepeatUntilClosed(crew, [&] {
    db.GetStats();
    return db.PutIfAbsent(fixed.begin()->first, "never written").status();
  });
  RepeatUntilClosed(crew, [&] {
    SIFTDB_RETURN_IF_ERROR(db.Flush());
    SIFTDB_RETURN_IF_ERROR(db.WaitForCompactions());
    return db.Compact();
  });
  return crew.Finish();
}

}  // namespace

absl::Status CheckCloseBesideOtherCalls(const Trial& trial) {
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  ModelGenerator random(trial.seed);
  Model fixed;
  for (uint64_t i = 0; i < 50; ++i) fixed["fixed" + NumberedKey(i)] = random.Bytes(1000);
  for (const auto& [key, value] : fixed) SIFTDB_RETURN_IF_ERROR(db->Put(key, value));

  std::array<Model, 2> written;
  for (uint64_t round = 0; round < trial.rounds; ++round) {
    SIFTDB_RETURN_IF_ERROR(CloseDuringCalls(*db, trial, random, fixed, written));
    SIFTDB_ASSIGN_OR_RETURN(db, DB::Open(trial.path, trial.options));
    Model everything = fixed;
    for (const Model& model : written) everything.insert(model.begin(), model.end());
    SIFTDB_RETURN_IF_ERROR(CheckContents(*db, everything));
  }
  return absl::OkStatus();
}

}  // namespace siftdb::test
