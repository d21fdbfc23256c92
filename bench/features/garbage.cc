// Whether deleted and overwritten keys go on costing space or time. All with the default options,
// and with no manual flush or compaction.

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "bench/features/rows.h"
#include "bench/features/scratch_database.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/dataset.h"

namespace siftdb::bench {
namespace {

// "No slower", with room for the noise of a shared machine.
constexpr Target kNoSlower = AtMost(1.25);

// A queue of constant length, whose keys rise from its head to its tail.
class Queue {
 public:
  Queue(const Settings& settings, size_t length, size_t most_pops)
      : keys_(settings.shape, length + most_pops), db_(settings) {
    while (tail_ < length) Push();
    CheckOk(db_->WaitForCompactions());
  }

  // Returns the time of one pop and the push that follows it.
  Nanoseconds Cycle(size_t pops) {
    const Stopwatch watch;
    for (size_t pop = 0; pop < pops; ++pop) {
      Pop();
      Push();
    }
    return watch.Elapsed() / pops;
  }

 private:
  Step Entry(size_t index) {
    const Position position = StoredKey(index);
    return {Action::kPut, keys_.Key(position), values_.Value(position, 0)};
  }

  void Push() {
    const Step entry = Entry(tail_++);
    CheckOk(db_->Put(entry.key(), entry.value()));
  }

  void Pop() {
    const Step entry = Entry(head_++);
    Iterator it = db_->NewIterator();
    it.SeekToFirst();
    if (it.key() != entry.key() || it.value() != entry.value()) FailAt(entry);
    CheckOk(db_->Delete(it.key()));
  }

  KeySpace keys_;
  ValuePool values_{Dataset::kDefaultValueBytes};
  size_t head_ = 0;
  size_t tail_ = 0;
  ScratchDatabase db_;
};

// The last tenth of one queue's pops takes turns with the first tenth of another's.
void MeasureQueue(const Settings& settings, size_t length) {
  constexpr size_t kTurns = 10;
  const size_t pops = settings.Scaled(200'000);
  const size_t pops_per_turn = pops / 10 / kTurns;
  Queue young(settings, length, pops);
  Queue old(settings, length, pops);
  const Nanoseconds earlier = old.Cycle(pops - pops / 10);

  // Means, as a median would hide a pause.
  Nanoseconds first{0};
  Nanoseconds last{0};
  for (size_t turn = 0; turn < kTurns; ++turn) {
    first += young.Cycle(pops_per_turn) / kTurns;
    last += old.Cycle(pops_per_turn) / kTurns;
  }
  const std::string title = "queue of " + std::to_string(length) + ": a pop and a push, ";
  PrintFigure(title + "µs", (0.9 * earlier + 0.1 * last) / std::chrono::microseconds(1),
              AtMost(50));
  PrintRatio(title + "last tenth / first", last, first, kNoSlower);
}

}  // namespace

void MeasureSpaceGivenBack(const Settings& settings) {
  const auto measure = [&](const std::string& way, const auto& delete_all) {
    Dataset dataset(settings.shape, settings.Scaled(2'000'000));
    const Script fill = dataset.RandomFill();
    ScratchDatabase db(settings);
    db.Load(fill.steps());
    const auto loaded_bytes = static_cast<int64_t>(db.TableFileBytes());
    delete_all(*db, fill.steps());
    CheckOk(db->WaitForCompactions());
    PrintRatio("tables after / before deleting every key " + way + ", MB",
               Megabytes(static_cast<int64_t>(db.TableFileBytes())), Megabytes(loaded_bytes),
               AtMost(0.1));
    if (db.CountKeys() != 0) Fail("a deleted key is left");
  };
  measure("one by one", [](DB& db, Steps puts) {
    for (const Step& put : puts) CheckOk(db.Delete(put.key()));
  });
  measure("as one range", [](DB& db, Steps) {
    CheckOk(db.DeleteRange("", std::string(KeySpace::kMaxKeyBytes + 1, '\xff')));
  });
}

void MeasureQueues(const Settings& settings) {
  MeasureQueue(settings, 100);
  MeasureQueue(settings, settings.Scaled(1'000'000));
}

// The values are so small that every version stays in the write buffer, and the keys so few that
// the overwritten one is not lost among them.
void MeasureOverwrittenKey(const Settings& settings) {
  constexpr size_t kKeys = 100;
  constexpr size_t kValueBytes = 8;
  constexpr size_t kRounds = 15;
  Dataset dataset(settings.shape, kKeys, kValueBytes);
  const Script fill = dataset.SequentialFill();
  const Script first_scan = dataset.FullScan();
  ScratchDatabase plain(settings);
  ScratchDatabase overwritten(settings);
  plain.Run(fill.steps());
  overwritten.Run(fill.steps());
  const Snapshot before = overwritten->GetSnapshot();

  Script overwrites;
  for (size_t left = settings.Scaled(1'000'000); left > 0; --left) {
    dataset.AddPut(StoredKey(kKeys / 2), overwrites);
  }
  overwritten.Run(overwrites.steps());
  const Script last_scan = dataset.FullScan();

  const auto scans = [&](ScratchDatabase& db, const Script& scan, const Snapshot* snapshot) {
    return [&db, &scan, snapshot](size_t) {
      constexpr size_t kScans = 20;
      return MedianOf(kScans, [&](size_t) { return db.Run(scan.steps(), {.snapshot = snapshot}); });
    };
  };
  const auto [now, then, never] =
      Interleave(kRounds, scans(overwritten, last_scan, nullptr),
                 scans(overwritten, first_scan, &before), scans(plain, first_scan, nullptr));
  PrintRatio("a scan of 100 keys, a key: with one much overwritten / without", now, never,
             kNoSlower);
  PrintRatio("the same, as of a snapshot from before the overwrites", then, never);
}

}  // namespace siftdb::bench
