#include <string>
#include <vector>

#include "tests/support/model_actions.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

absl::Status LookUpOneKey(ModelRun& run, ModelFamily& family) {
  ReadOptions options = run.random.OneIn(20) ? family.AnyBounds(run.random) : ReadOptions();
  const std::shared_ptr<const Model> model = run.ChooseView(family, options);
  return CheckLookup(family.handle(), *model, family.AnyKey(run.random), options);
}

absl::Status LookUpManyKeys(ModelRun& run, ModelFamily& family) {
  std::vector<std::string> keys(run.random.Below(run.random.OneIn(10) ? 200 : 20));
  for (std::string& key : keys) key = family.AnyKey(run.random);
  ReadOptions options;
  const std::shared_ptr<const Model> model = run.ChooseView(family, options);
  return CheckMultiGet(family.handle(), *model, keys, options);
}

absl::Status ScanSomeKeys(ModelRun& run, ModelFamily& family) {
  ReadOptions options = family.AnyBounds(run.random);
  const std::shared_ptr<const Model> model = run.ChooseView(family, options);
  const size_t limit = 1 + run.random.Below(run.random.OneIn(10) ? 5000 : 50);
  return CheckScan(family.handle(), *model, options, limit);
}

// Where a prefix filter starts to apply: one byte short of its prefix, all of it, or one more.
absl::Status ScanOnePrefix(ModelRun& run, ModelFamily& family) {
  const std::string key = family.AnyKey(run.random);
  const FilterOptions& filter = family.options.filter;
  size_t length =
      filter.prefix_delimiter ? key.find(*filter.prefix_delimiter) + 1 : filter.prefix_length.get();
  if (length == 0) length = 1 + run.random.Below(8);  // older tables may have other settings
  ReadOptions options = {.prefix = key.substr(0, length - 1 + run.random.Below(3))};
  const std::shared_ptr<const Model> model = run.ChooseView(family, options);
  SIFTDB_RETURN_IF_ERROR(CheckScan(family.handle(), *model, options, 20));
  return CheckedIterator(family.handle(), *model, options).SeekToLast();
}

absl::Status ReplaceIterator(ModelRun& run, ModelFamily& family) {
  if (run.iterators.size() > run.random.Below(8)) run.iterators.erase(run.AnyOf(run.iterators));
  ReadOptions options = family.AnyBounds(run.random);
  const std::shared_ptr<const Model> model = run.ChooseView(family, options);
  run.iterators.emplace_back(family, model, options);
  return absl::OkStatus();
}

absl::Status SeekAnywhere(CheckedIterator& iterator, const ModelFamily& family,
                          ModelGenerator& random) {
  if (random.OneIn(4)) return random.OneIn(2) ? iterator.SeekToFirst() : iterator.SeekToLast();
  const std::string key = family.AnyKey(random);
  return random.OneIn(2) ? iterator.Seek(key) : iterator.SeekForPrev(key);
}

// The iterator may be another family's, even a dropped one's.
absl::Status MoveIterator(ModelRun& run, ModelFamily& family) {
  if (run.iterators.empty()) return ReplaceIterator(run, family);
  ModelGenerator& random = run.random;
  CheckedIterator& iterator = run.AnyOf(run.iterators)->checked;
  if (!iterator.Valid() || random.OneIn(2)) {
    SIFTDB_RETURN_IF_ERROR(SeekAnywhere(iterator, family, random));
  }
  bool forward = random.OneIn(2);
  for (uint64_t left = random.Below(random.OneIn(10) ? 200 : 12); left > 0; --left) {
    if (random.OneIn(5)) forward = !forward;
    SIFTDB_RETURN_IF_ERROR(forward ? iterator.Next() : iterator.Prev());
  }
  return absl::OkStatus();
}

absl::Status ReplaceSnapshot(ModelRun& run, ModelFamily& /*family*/) {
  run.TakeSnapshot();
  return absl::OkStatus();
}

absl::Status ReplacePinnedValue(ModelRun& run, ModelFamily& family) {
  if (run.pinned.value() != run.pinned_copy) return absl::InternalError("a pinned value changed");
  const std::shared_ptr<const Model> model = family.contents.Now();
  const auto entry = model->find(family.KnownKey(run.random));
  if (entry == model->end()) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(run.pinned, family.handle().GetPinned(entry->first));
  run.pinned_copy = entry->second;
  return absl::OkStatus();
}

}  // namespace

std::vector<ModelAction> ModelReads() {
  return {{"a lookup", 2600, LookUpOneKey},
          {"MultiGet", 200, LookUpManyKeys},
          {"Scan", 150, ScanSomeKeys},
          {"scanning a prefix", 800, ScanOnePrefix},
          {"a new iterator", 80, ReplaceIterator},
          {"moving an iterator", 1500, MoveIterator},
          {"a new snapshot", 30, ReplaceSnapshot},
          {"GetPinned", 50, ReplacePinnedValue}};
}

}  // namespace siftdb::test
