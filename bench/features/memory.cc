// The heap: the growth in the process's resident anonymous memory, which includes what the engine
// maps, its threads' stacks, and what `malloc` holds unused.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <string>

#include "bench/features/rows.h"
#include "bench/features/scratch_database.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/dataset.h"

namespace siftdb::bench {
namespace {

template <typename Bytes>
double Mebibytes(Bytes bytes) {
  return Per(bytes, 1 << 20);
}

// Makes each key as it is needed, since a script of them all would dwarf the budget.
class StreamedKeys {
 public:
  StreamedKeys(KeyShape shape, size_t count) : keys_(shape, count), count_(count) {}

  // The reads fill the cache, which then has to make way for the indexes and filters.
  void PutAllAndReadAFew(ScratchDatabase& db) {
    constexpr size_t kPutsPerRead = 32;
    for (size_t turn = 0; turn < count_; ++turn) {
      const Position position = StoredKey(Scattered(turn));
      CheckOk(db->Put(keys_.Key(position), values_.Value(position, 0)));
      if (turn % kPutsPerRead == 0) Read(db, Scattered(turn / 2));
    }
  }

  // Reads `count` stored keys and as many missing ones.
  void ReadSome(ScratchDatabase& db, size_t count) {
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t index = Scattered(turn * (count_ / count));
      Read(db, index);
      const Step miss(Action::kMiss, keys_.Key(MissingKey(index)), {});
      db.Run({&miss, 1});
    }
  }

 private:
  void Read(ScratchDatabase& db, size_t index) {
    const Step get(Action::kGet, keys_.Key(StoredKey(index)), values_.Value(StoredKey(index), 0));
    db.Run({&get, 1});
  }

  // The factor is a prime over any count, so every index has one turn.
  size_t Scattered(size_t turn) const { return turn * 2'654'435'761 % count_; }

  KeySpace keys_;
  size_t count_;
  ValuePool values_{Dataset::kDefaultValueBytes};
};

// The most that is seen while `work` runs.
template <typename Work>
int64_t PeakAnonymousBytes(const Work& work) {
  constexpr std::chrono::milliseconds kWatchInterval(5);
  const std::future<void> done = std::async(std::launch::async, work);
  int64_t peak = 0;
  while (done.wait_for(kWatchInterval) != std::future_status::ready) {
    peak = std::max(peak, AnonymousBytes());
  }
  return std::max(peak, AnonymousBytes());
}

Options WithBudget(size_t bytes) {
  return {.memory_budget = std::make_shared<MemoryBudget>(bytes)};
}

}  // namespace

void MeasureEmptyHeap(const Settings& settings) {
  const int64_t before = TrimmedAnonymousBytes();
  ScratchDatabase db(settings);
  if (ValueOrFail(db->Contains("key"))) Fail("an empty database has a key");
  PrintFigure("empty database: heap, MiB", Mebibytes(AnonymousBytes() - before), AtMost(2));
}

void MeasureMemoryBudget(const Settings& settings) {
  const size_t budget = settings.Scaled(64 << 20, kMinMemoryBudgetBytes);
  const size_t reads = settings.Scaled(100'000);
  StreamedKeys keys(settings.shape, settings.Scaled(20'000'000));

  const int64_t before = TrimmedAnonymousBytes();
  ScratchDatabase db(settings, WithBudget(budget));
  const auto add_heap = [&](const std::string& when, int64_t bytes) {
    PrintRatio("memory budget: heap " + when + " / budget, MiB", Mebibytes(bytes - before),
               Mebibytes(budget), AtMost(1.25));
  };
  add_heap("at its peak in a random fill with some reads", PeakAnonymousBytes([&] {
             keys.PutAllAndReadAFew(db);
             CheckOk(db->WaitForCompactions());
           }));
  add_heap("at its peak in reads", PeakAnonymousBytes([&] { keys.ReadSome(db, reads); }));
}

}  // namespace siftdb::bench
