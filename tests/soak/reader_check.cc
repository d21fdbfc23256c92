// Each writer owns a group of keys. Its batch number n sets them all to n, and replaces the group's
// marker key n - 1 with marker n, so that a reader can tell which batch it sees and whether whole.

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "siftdb/db.h"
#include "tests/soak/crew.h"
#include "tests/soak/thread_checks.h"
#include "tests/support/model_checks.h"
#include "tests/support/model_generator.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

class KeyGroup {
 public:
  explicit KeyGroup(std::string prefix) : prefix_(std::move(prefix)) {
    for (char name = 'a'; name < 'i'; ++name) keys_.push_back(prefix_ + name);
  }

  absl::Status WriteNext(DB& db, ModelGenerator& random, const WriteOptions& options) {
    const uint64_t number = acknowledged_ + 1;
    WriteBatch batch;
    batch.Delete(Marker(number - 1));
    for (const auto& [key, value] : StateAfter(number)) batch.Put(key, value);
    // Other keys on both sides give compactions something to move.
    batch.Put(absl::StrCat(random.Below(10'000)), random.Value());
    SIFTDB_RETURN_IF_ERROR(db.Write(batch, options));
    acknowledged_ = number;
    return absl::OkStatus();
  }

  // Reads the group in every way. Each must see all that any finished call has seen or written.
  absl::Status Read(DB& db) {
    for (const auto read :
         {&KeyGroup::ByGets, &KeyGroup::ByMultiGet, &KeyGroup::ByIterator, &KeyGroup::BySnapshot}) {
      const uint64_t floor = std::max(acknowledged_.load(), seen_.load());
      SIFTDB_ASSIGN_OR_RETURN(const uint64_t number, (this->*read)(db));
      SIFTDB_RETURN_IF_ERROR(ExpectNotBefore(floor, number));
      seen_ = number;
    }
    return absl::OkStatus();
  }

 private:
  static std::string ValueOfBatch(uint64_t number) {
    return absl::StrCat(number, std::string(100, ' '));
  }

  static absl::StatusOr<uint64_t> BatchOf(std::string_view value) {
    uint64_t number = 0;
    if (absl::SimpleAtoi(internal::ToAbsl(value), &number)) return number;
    return absl::InternalError("a key is missing, or has a value that no batch wrote");
  }

  static absl::Status ExpectNotBefore(uint64_t floor, uint64_t number) {
    if (number >= floor) return absl::OkStatus();
    return absl::InternalError(absl::StrCat("a reader went back from ", floor, " to ", number));
  }

  std::string Marker(uint64_t number) const { return prefix_ + NumberedKey(number); }

  Model StateAfter(uint64_t number) const {
    Model state = {{Marker(number), ""}};
    for (const std::string& key : keys_) state[key] = ValueOfBatch(number);
    return state;
  }

  // In the order they are written, so that half a batch shows as a step back.
  absl::StatusOr<uint64_t> ByGets(DB& db) const {
    uint64_t latest = 0;
    for (const std::string& key : keys_) {
      SIFTDB_ASSIGN_OR_RETURN(const PinnedValue pinned, db.GetPinned(key));
      SIFTDB_ASSIGN_OR_RETURN(const uint64_t number, BatchOf(pinned.value()));
      SIFTDB_RETURN_IF_ERROR(ExpectNotBefore(latest, number));
      latest = number;
    }
    return latest;
  }

  absl::StatusOr<uint64_t> ByMultiGet(DB& db) const {
    const std::vector<std::string_view> keys(keys_.begin(), keys_.end());
    SIFTDB_ASSIGN_OR_RETURN(const auto values, db.MultiGet(keys));
    if (std::ranges::count(values, values.front()) != std::ssize(keys)) {
      return absl::InternalError("MultiGet saw half a batch");
    }
    return BatchOf(values.front().value_or(""));
  }

  absl::StatusOr<uint64_t> ByIterator(DB& db) const {
    Iterator iterator = db.NewIterator({.prefix = prefix_});
    Model state;
    for (const auto [key, value] : iterator) state.emplace(key, value);
    SIFTDB_RETURN_IF_ERROR(iterator.status());
    SIFTDB_ASSIGN_OR_RETURN(const uint64_t number, BatchOf(state[keys_.front()]));
    if (state != StateAfter(number)) return absl::InternalError("an iterator saw half a batch");
    return number;
  }

  absl::StatusOr<uint64_t> BySnapshot(DB& db) const {
    const Snapshot snapshot = db.GetSnapshot();
    const ReadOptions options = {.snapshot = &snapshot, .prefix = prefix_};
    SIFTDB_ASSIGN_OR_RETURN(const std::string value, db.Get(keys_.front(), options));
    SIFTDB_ASSIGN_OR_RETURN(const uint64_t number, BatchOf(value));
    SIFTDB_RETURN_IF_ERROR(CheckContents(db, StateAfter(number), options));
    return number;
  }

  const std::string prefix_;
  std::vector<std::string> keys_;
  std::atomic<uint64_t> acknowledged_ = 0;
  std::atomic<uint64_t> seen_ = 0;
};

}  // namespace

absl::Status CheckReadersSeeWholeBatches(const Trial& trial) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  std::array groups = {KeyGroup("3/"), KeyGroup("7/")};
  ModelGenerator seeds(trial.seed);
  Crew crew;
  for (KeyGroup& group : groups) {
    SIFTDB_RETURN_IF_ERROR(group.WriteNext(*db, seeds, trial.write_options));
    crew.Start([&, random = ModelGenerator(seeds.Below(UINT64_MAX))]() mutable {
      for (uint64_t round = 1; round <= trial.rounds; ++round) {
        SIFTDB_RETURN_IF_ERROR(group.WriteNext(*db, random, trial.write_options));
        if (round % 200 == 0) SIFTDB_RETURN_IF_ERROR(random.OneIn(3) ? db->Compact() : db->Flush());
      }
      return absl::OkStatus();
    });
  }
  for (int reader = 0; reader < 2; ++reader) {
    crew.Repeat([&] {
      for (KeyGroup& group : groups) SIFTDB_RETURN_IF_ERROR(group.Read(*db));
      return absl::OkStatus();
    });
  }
  return crew.Finish();
}

}  // namespace siftdb::test
