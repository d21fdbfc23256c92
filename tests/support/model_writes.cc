#include <algorithm>
#include <string>
#include <vector>

#include "tests/support/model_actions.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

using ChangeKind = ModelChange::Kind;

// Empty, a single key, a few neighbours or, seldom, anything.
ModelChange AnyRangeDeletion(ModelGenerator& random, const ModelFamily& family) {
  const std::string one = family.AnyKey(random);
  std::string other = one;
  if (random.OneIn(80)) {
    other = family.AnyKey(random);
  } else if (random.OneIn(4)) {
    if (one.size() < kMaxKeyBytes && !random.OneIn(4)) other += '\0';
  } else {
    const std::shared_ptr<const Model> model = family.contents.Now();
    auto entry = model->lower_bound(one);
    for (uint64_t left = random.Below(20); left > 0 && entry != model->end(); --left, ++entry) {
      other = entry->first;
    }
  }
  return {ChangeKind::kDeleteRange, std::min(one, other), std::max(one, other)};
}

// Works on a `WriteBatch` and on a part of one.
template <typename Batch>
void AddToBatch(Batch&& batch, const ModelChange& change) {
  switch (change.kind) {
    case ChangeKind::kPut:
      return batch.Put(change.key, change.argument);
    case ChangeKind::kDelete:
      return batch.Delete(change.key);
    case ChangeKind::kDeleteRange:
      return batch.DeleteRange(change.key, change.argument);
    case ChangeKind::kMerge:
      return batch.Merge(change.key, change.argument);
  }
}

absl::Status WriteOneKey(ModelRun& run, ModelFamily& family) {
  const std::string key = run.random.OneIn(3) ? family.KnownKey(run.random) : run.random.Key();
  return run.Write(family, family.AnyWriteTo(key, run.random));
}

absl::Status DeleteOneKey(ModelRun& run, ModelFamily& family) {
  return run.Write(family, {ChangeKind::kDelete, family.AnyKey(run.random)});
}

absl::Status DeleteOneRange(ModelRun& run, ModelFamily& family) {
  return run.Write(family, AnyRangeDeletion(run.random, family));
}

// Each range lies in the one before, and something is written between them.
absl::Status DeleteNestedRanges(ModelRun& run, ModelFamily& family) {
  const uint64_t middle = run.random.Below(family.sequential_end + 1);
  for (uint64_t reach = std::min(middle, run.random.Below(60)); reach > 0; reach /= 2) {
    SIFTDB_RETURN_IF_ERROR(run.Write(family, {ChangeKind::kDeleteRange, NumberedKey(middle - reach),
                                              NumberedKey(middle + reach)}));
    const std::string key = NumberedKey(middle - reach + run.random.Below(2 * reach + 1));
    SIFTDB_RETURN_IF_ERROR(run.Write(family, family.AnyWriteTo(key, run.random)));
    if (run.random.OneIn(4)) run.TakeSnapshot();
  }
  return absl::OkStatus();
}

absl::Status PutOneIfAbsent(ModelRun& run, ModelFamily& family) {
  const ModelChange put = {ChangeKind::kPut, family.AnyKey(run.random),
                           family.AnyValue(run.random)};
  const WriteOptions options = run.AnyWriteOptions();
  SIFTDB_ASSIGN_OR_RETURN(const bool wrote,
                          family.handle().PutIfAbsent(put.key, put.argument, options));
  if (wrote == family.contents.Now()->contains(put.key)) {
    return absl::InternalError(wrote ? "it overwrote a key" : "it did not write");
  }
  if (wrote) run.Record(family, put, options);
  return absl::OkStatus();
}

absl::Status WriteMixedBatch(ModelRun& run, ModelFamily& writer) {
  ModelGenerator& random = run.random;
  const WriteOptions options = run.AnyWriteOptions();
  const bool spans_families = random.OneIn(2);
  WriteBatch batch;
  std::string key;
  for (uint64_t left = random.Below(random.OneIn(50) ? 300 : 20); left > 0; --left) {
    ModelFamily& family = spans_families ? run.AnyFamily() : writer;
    if (!random.OneIn(8)) key = random.OneIn(4) ? family.KnownKey(random) : random.Key();
    const ModelChange change = random.OneIn(60)  ? AnyRangeDeletion(random, family)
                               : random.OneIn(5) ? ModelChange{ChangeKind::kDelete, key}
                                                 : family.AnyWriteTo(key, random);
    run.Record(family, change, options);
    if (&family == &writer && !random.OneIn(4)) {
      AddToBatch(batch, change);
    } else {
      AddToBatch(batch.In(family.handle()), change);
    }
  }
  return writer.handle().Write(batch, options);
}

// Mostly past the previous run, which makes tables that move down without a merge.
absl::Status WriteSequentialRun(ModelRun& run, ModelFamily& family) {
  ModelGenerator& random = run.random;
  uint64_t& end = family.sequential_end;
  const uint64_t length = random.Below(400);
  const uint64_t first = random.OneIn(4) ? random.Below(end + 1) : end;
  const bool ascending = !random.OneIn(4);
  end = std::max(end, first + length);
  for (uint64_t i = 0; i < length; ++i) {
    const std::string key = NumberedKey(first + (ascending ? i : length - 1 - i));
    SIFTDB_RETURN_IF_ERROR(run.Write(family, family.AnyWriteTo(key, random)));
  }
  return absl::OkStatus();
}

absl::Status DeleteNeighbours(ModelRun& run, ModelFamily& family) {
  const std::shared_ptr<const Model> before = family.contents.Now();
  auto entry = before->lower_bound(family.AnyKey(run.random));
  for (uint64_t left = run.random.Below(300); left > 0 && entry != before->end(); --left, ++entry) {
    SIFTDB_RETURN_IF_ERROR(run.Write(family, {ChangeKind::kDelete, entry->first}));
  }
  return absl::OkStatus();
}

// Spreads one key's writes, with all sorts of deadlines, over snapshots and tables.
absl::Status RewriteOneKey(ModelRun& run, ModelFamily& family) {
  ModelGenerator& random = run.random;
  const std::string key = family.KnownKey(random);
  for (uint64_t left = random.Below(40); left > 0; --left) {
    WriteOptions options;
    if (random.OneIn(3)) options.time_to_live = AnyTimeToLive(random);
    SIFTDB_RETURN_IF_ERROR(run.Write(family, family.AnyWriteTo(key, random), options));
    if (random.OneIn(20)) run.TakeSnapshot();
    if (random.OneIn(10)) run.PassTime(std::chrono::milliseconds(1));
    if (random.OneIn(20)) SIFTDB_RETURN_IF_ERROR(family.handle().Flush());
    SIFTDB_RETURN_IF_ERROR(CheckLookup(family.handle(), *family.contents.Now(), key));
  }
  return absl::OkStatus();
}

// The engine remembers what a long list of operands came to. That must not be believed after a
// deadline or a range deletion, nor by a reader from before them.
absl::Status MergeOneKeyOften(ModelRun& run, ModelFamily& family) {
  ModelGenerator& random = run.random;
  const std::string key = family.KnownKey(random);
  if (family.options.merge_operator == nullptr || key.size() == kMaxKeyBytes) {
    return absl::OkStatus();
  }
  for (uint64_t left = random.Below(150); left > 0; --left) {
    const ModelChange change =
        random.OneIn(60) ? ModelChange{ChangeKind::kDeleteRange, key, key + '\0'}
                         : ModelChange{ChangeKind::kMerge, key, std::to_string(random.Below(100))};
    const std::chrono::milliseconds life = random.OneIn(15) ? AnyTimeToLive(random) : kForever;
    SIFTDB_RETURN_IF_ERROR(run.Write(family, change, {.time_to_live = life}));
    if (random.OneIn(30)) run.TakeSnapshot();
    if (random.OneIn(8)) run.PassTime(std::chrono::milliseconds(1));
    if (random.OneIn(100)) SIFTDB_RETURN_IF_ERROR(family.handle().Flush());
    ReadOptions options;
    const std::shared_ptr<const Model> model = run.ChooseView(family, options);
    SIFTDB_RETURN_IF_ERROR(CheckLookup(family.handle(), *model, key, options));
  }
  return absl::OkStatus();
}

// The files overlap the tree and each other, or else follow its sequential keys.
absl::Status IngestFiles(ModelRun& run, ModelFamily& family) {
  ModelGenerator& random = run.random;
  const bool sequential = random.OneIn(3);
  std::vector<std::vector<ModelChange>> files(1 + random.Below(3));
  for (std::vector<ModelChange>& changes : files) {
    for (uint64_t left = 1 + random.Below(random.OneIn(2) ? 5 : 200); left > 0; --left) {
      const std::string key =
          sequential ? NumberedKey(family.sequential_end++) : family.AnyKey(random);
      changes.push_back(
          {random.OneIn(5) ? ChangeKind::kDelete : ChangeKind::kPut, key, family.AnyValue(random)});
    }
  }
  return run.Ingest(family, files);
}

absl::Status LetTimePass(ModelRun& run, ModelFamily& /*family*/) {
  run.PassTime(std::chrono::milliseconds(1 + run.random.Below(run.random.OneIn(20) ? 200 : 3)));
  return absl::OkStatus();
}

}  // namespace

std::vector<ModelAction> ModelWrites() {
  return {{"Put or Merge", 2600, WriteOneKey},
          {"Delete", 600, DeleteOneKey},
          {"DeleteRange", 100, DeleteOneRange},
          {"nested DeleteRanges", 15, DeleteNestedRanges},
          {"PutIfAbsent", 500, PutOneIfAbsent},
          {"a batch", 900, WriteMixedBatch},
          {"sequential writes", 30, WriteSequentialRun},
          {"deleting neighbours", 10, DeleteNeighbours},
          {"rewriting a key", 30, RewriteOneKey},
          {"merging a key often", 30, MergeOneKeyOften},
          {"Ingest", 15, IngestFiles},
          {"passing time", 100, LetTimePass}};
}

}  // namespace siftdb::test
