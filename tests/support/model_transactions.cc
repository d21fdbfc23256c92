// The model workload's transactions, conditional writes and change feed.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tests/support/model_actions.h"
#include "tests/support/model_checks.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

absl::Status WriteInto(TransactionPart part, const ModelChange& change) {
  if (change.kind == ModelChange::Kind::kDelete) return part.Delete(change.key);
  return change.kind == ModelChange::Kind::kPut ? part.Put(change.key, change.argument)
                                                : part.Merge(change.key, change.argument);
}

absl::Status CheckTransactionReads(TransactionPart part, const ModelFamily& family,
                                   const Model& model, ModelGenerator& random) {
  const std::string key = family.AnyKey(random);
  const auto wanted = model.find(key);
  const absl::StatusOr<std::string> value = part.Get(key);
  SIFTDB_ASSIGN_OR_RETURN(const bool present, part.Contains(key));
  if (present != (wanted != model.end()) || value.ok() != present ||
      (present && *value != wanted->second))
    return absl::InternalError("a transaction read a wrong value");

  const ReadOptions bounds = family.AnyBounds(random);
  CheckedIterator it(part.NewIterator(bounds), model, bounds);
  SIFTDB_RETURN_IF_ERROR(random.OneIn(2) ? it.Seek(key) : it.SeekForPrev(key));
  for (uint64_t left = random.Below(12); left > 0; --left)
    SIFTDB_RETURN_IF_ERROR(random.OneIn(2) ? it.Next() : it.Prev());
  return absl::OkStatus();
}

// No flush or compaction may be taken for a conflict.
absl::Status RunATransaction(ModelRun& run, ModelFamily& first) {
  ModelGenerator& random = run.random;
  const WriteOptions options = run.AnyWriteOptions();
  Transaction txn = run.db->Begin();
  for (uint64_t left = random.Below(12); left > 0; --left) {
    ModelFamily& family = random.OneIn(3) ? run.AnyFamily() : first;
    const TransactionPart part = txn.In(family.handle());
    const std::string key = random.OneIn(3) ? family.written_keys.back() : family.AnyKey(random);
    const ModelChange change = random.OneIn(4) ? ModelChange{ModelChange::Kind::kDelete, key}
                                               : family.AnyWriteTo(key, random);
    run.Record(family, change, options);
    SIFTDB_RETURN_IF_ERROR(WriteInto(part, change));
    if (random.OneIn(3))
      SIFTDB_RETURN_IF_ERROR(CheckTransactionReads(part, family, *family.contents.Now(), random));
  }
  if (random.OneIn(30)) SIFTDB_RETURN_IF_ERROR(first.handle().Flush());
  return txn.Commit(options);
}

absl::Status LoseAConflict(ModelRun& run, ModelFamily& family) {
  const std::string key = family.AnyKey(run.random);
  Transaction txn = run.db->Begin();
  SIFTDB_RETURN_IF_ERROR(txn.In(family.handle()).Contains(key).status());
  SIFTDB_RETURN_IF_ERROR(txn.Delete(run.families.front().KnownKey(run.random)));
  SIFTDB_RETURN_IF_ERROR(run.Write(family, family.AnyWriteTo(key, run.random)));
  if (run.random.OneIn(2))
    SIFTDB_RETURN_IF_ERROR(run.Write(family, {ModelChange::Kind::kDelete, key}));
  if (run.random.OneIn(6)) SIFTDB_RETURN_IF_ERROR(family.handle().Compact(key, key + '\0'));
  return absl::IsAborted(txn.Commit()) ? absl::OkStatus()
                                       : absl::InternalError("a conflict was missed");
}

absl::Status SwapOneKey(ModelRun& run, ModelFamily& family) {
  const std::string key = family.AnyKey(run.random);
  const std::shared_ptr<const Model> model = family.contents.Now();
  const bool matches = model->contains(key) && !run.random.OneIn(3);
  const std::string expected = model->contains(key) ? model->at(key) + (matches ? "" : "x") : "";
  const ModelChange change = {
      run.random.OneIn(3) ? ModelChange::Kind::kDelete : ModelChange::Kind::kPut, key,
      family.AnyValue(run.random)};
  const WriteOptions options = run.AnyWriteOptions();
  SIFTDB_ASSIGN_OR_RETURN(
      const bool wrote,
      change.kind == ModelChange::Kind::kDelete
          ? family.handle().CompareAndDelete(key, expected, options)
          : family.handle().CompareAndSwap(key, expected, change.argument, options));
  if (wrote) run.Record(family, change, options);
  return wrote == matches ? absl::OkStatus() : absl::InternalError("it compared wrongly");
}

absl::Status PutManyIfAbsent(ModelRun& run, ModelFamily& family) {
  const WriteOptions options = run.AnyWriteOptions();
  std::vector<std::string> keys;
  std::vector<std::string> values;
  std::vector<bool> absent;
  for (uint64_t left = run.random.Below(30); left > 0; --left) {
    keys.push_back(family.AnyKey(run.random));
    values.push_back(family.AnyValue(run.random));
    absent.push_back(!family.contents.Now()->contains(keys.back()));
    if (absent.back())
      run.Record(family, {ModelChange::Kind::kPut, keys.back(), values.back()}, options);
  }
  using Views = std::vector<std::string_view>;
  SIFTDB_ASSIGN_OR_RETURN(
      const std::vector<bool> flags,
      family.handle().MultiPutIfAbsent(Views(keys.begin(), keys.end()),
                                       Views(values.begin(), values.end()), options));
  return flags == absent ? absl::OkStatus() : absl::InternalError("it flagged the wrong keys");
}

// The events from the oldest on must lead up to a commit made now.
absl::Status ReadTheFeed(ModelRun& run, ModelFamily& family) {
  const ModelChange last = family.AnyWriteTo(family.AnyKey(run.random), run.random);
  SIFTDB_RETURN_IF_ERROR(run.Write(family, last, {}));
  SIFTDB_ASSIGN_OR_RETURN(SequenceNumber reached, run.db->OldestSequence());
  absl::StatusOr<ChangeFeed> feed = run.db->Changes(reached);
  while (feed.ok() && reached < run.db->LastSequence()) {
    const absl::StatusOr<std::optional<FeedEvent>> next = feed->Next();
    if (!next.ok())
      return absl::IsOutOfRange(next.status()) ? ReadTheFeed(run, family) : next.status();
    const FeedEvent event = next->value_or(FeedEvent{});
    const uint64_t count = internal::Raw(event.sequence) - internal::Raw(reached);
    if (event.sequence <= reached ||
        count > std::max(event.mutations.size(), event.mutations.empty() ? count : 0))
      return absl::InternalError("the feed skipped or repeated a commit");
    reached = event.sequence;
    if (reached == run.db->LastSequence() &&
        (event.mutations.size() != 1 || event.mutations[0].key != last.key ||
         event.mutations[0].value != last.argument || event.mutations[0].family != family.name))
      return absl::InternalError("the feed told of a wrong change");
  }
  // A flush in the background may have overtaken it.
  const bool is_overtaken =
      absl::IsOutOfRange(feed.status()) && run.db->OldestSequence().value() > reached;
  return is_overtaken ? absl::OkStatus() : feed.status();
}

}  // namespace

std::vector<ModelAction> ModelTransactions() {
  return {{"a transaction", 120, RunATransaction},
          {"a conflict", 30, LoseAConflict},
          {"CompareAndSwap", 60, SwapOneKey},
          {"MultiPutIfAbsent", 40, PutManyIfAbsent},
          {"Changes", 8, ReadTheFeed}};
}

}  // namespace siftdb::test
