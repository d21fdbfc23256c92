#include "tests/soak/ledger.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tests/support/model_generator.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

constexpr char kCountersFamily[] = "counters";
constexpr char kBatchCountKey[] = "batches";
constexpr uint64_t kLedgerKeys = 200;

// In the order that its parts take effect.
struct LedgerBatch {
  std::optional<std::pair<std::string, std::string>> deleted_range;        // in both families
  std::vector<std::pair<std::string, std::optional<std::string>>> values;  // `nullopt` deletes
  std::vector<std::string> counted;
};

LedgerBatch MakeLedgerBatch(uint64_t seed, uint64_t number) {
  ModelGenerator random(seed ^ (number << 32));
  LedgerBatch batch;
  if (random.OneIn(20)) {
    const uint64_t first = random.Below(kLedgerKeys);
    batch.deleted_range = {NumberedKey(first), NumberedKey(first + 1 + random.Below(20))};
  }
  batch.values.emplace_back(kBatchCountKey, absl::StrCat(number));
  for (uint64_t left = random.Below(6); left > 0; --left) {
    std::string key = NumberedKey(random.Below(kLedgerKeys));
    batch.values.emplace_back(std::move(key),
                              random.OneIn(5) ? std::nullopt : std::optional(random.Value()));
  }
  batch.counted = {kBatchCountKey, NumberedKey(random.Below(kLedgerKeys))};
  return batch;
}

void ApplyLedgerBatch(const LedgerBatch& batch, Model& values, Model& counters) {
  if (const auto& range = batch.deleted_range) {
    for (Model* model : {&values, &counters}) {
      model->erase(model->lower_bound(range->first), model->lower_bound(range->second));
    }
  }
  for (const auto& [key, value] : batch.values) {
    values.erase(key);
    if (value) values.emplace(key, *value);
  }
  for (const std::string& key : batch.counted) {
    std::string& count = counters.try_emplace(key, "0").first->second;
    count = absl::StrCat(std::stoull(count) + 1);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<DB>> CreateLedgerDatabase(const Trial& trial) {
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  const FamilyOptions options = {.write_buffer_size = trial.options.write_buffer_size,
                                 .merge_operator = CounterOperator()};
  SIFTDB_RETURN_IF_ERROR(db->CreateFamily(kCountersFamily, options).status());
  SIFTDB_RETURN_IF_ERROR(WriteLedgerBatch(*db, trial, 1));
  return db;
}

absl::Status WriteLedgerBatch(DB& db, const Trial& trial, uint64_t number) {
  SIFTDB_ASSIGN_OR_RETURN(const Family counters, db.OpenFamily(kCountersFamily));
  const LedgerBatch changes = MakeLedgerBatch(trial.seed, number);
  WriteBatch batch;
  if (const auto& range = changes.deleted_range) {
    batch.DeleteRange(range->first, range->second);
    batch.In(counters).DeleteRange(range->first, range->second);
  }
  for (const auto& [key, value] : changes.values)
    value ? batch.Put(key, *value) : batch.Delete(key);
  for (const std::string& key : changes.counted) batch.In(counters).Merge(key, "1");
  return db.Write(batch, trial.write_options);
}

absl::Status Ledger::Follow(DB& db, uint64_t acknowledged) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string count, db.Get(kBatchCountKey));
  const uint64_t floor = std::max(acknowledged, batches_);
  uint64_t stored = 0;
  if (!absl::SimpleAtoi(count, &stored) || stored < floor) {
    return absl::InternalError(absl::StrCat("only ", count, " batches of ", floor, " are there"));
  }
  while (batches_ < stored) {
    ApplyLedgerBatch(MakeLedgerBatch(seed_, ++batches_), values_, counters_);
  }
  return Check(db);
}

absl::Status Ledger::Check(DB& db, const ReadOptions& options) const {
  SIFTDB_RETURN_IF_ERROR(CheckContents(db, values_, options));
  SIFTDB_ASSIGN_OR_RETURN(Family counters, db.OpenFamily(kCountersFamily));
  return CheckContents(counters, counters_, options);
}

}  // namespace siftdb::test
