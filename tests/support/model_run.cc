#include "tests/support/model_run.h"

#include <algorithm>

#include "util/base/status.h"

namespace siftdb::test {
namespace {

absl::Status WriteTableOf(const std::vector<ModelChange>& changes,
                          const std::filesystem::path& path, const TableOptions& options) {
  std::map<std::string_view, const ModelChange*> newest;
  for (const ModelChange& change : changes) newest[change.key] = &change;
  SIFTDB_ASSIGN_OR_RETURN(TableWriter writer, TableWriter::Create(path, options));
  for (const auto& [key, change] : newest) {
    SIFTDB_RETURN_IF_ERROR(change->kind == ModelChange::Kind::kPut
                               ? writer.Put(key, change->argument)
                               : writer.Delete(key));
  }
  return writer.Finish();
}

}  // namespace

std::shared_ptr<const Model> ModelSnapshot::ModelOf(const ModelFamily& family) const {
  const auto entry = models.find(family.name);
  return entry == models.end() ? std::make_shared<Model>() : entry->second;
}

absl::Status ModelRun::Write(ModelFamily& family, const ModelChange& change,
                             const WriteOptions& options) {
  Record(family, change, options);
  switch (change.kind) {
    case ModelChange::Kind::kPut:
      return family.handle().Put(change.key, change.argument, options);
    case ModelChange::Kind::kDelete:
      return family.handle().Delete(change.key, options);
    case ModelChange::Kind::kDeleteRange:
      return family.handle().DeleteRange(change.key, change.argument, options);
    default:
      return family.handle().Merge(change.key, change.argument, options);
  }
}

absl::Status ModelRun::Write(ModelFamily& family, const ModelChange& change) {
  return Write(family, change, AnyWriteOptions());
}

absl::Status ModelRun::Ingest(ModelFamily& family,
                              const std::vector<std::vector<ModelChange>>& files) {
  std::vector<std::filesystem::path> paths;
  for (const std::vector<ModelChange>& changes : files) {
    const TableOptions options = {.filter = AnyFilterOptions(random),
                                  .compression = AnyCompression(random),
                                  .file_system = workload.options.file_system};
    SIFTDB_RETURN_IF_ERROR(WriteTableOf(changes, paths.emplace_back(NewPath()), options));
    for (const ModelChange& change : changes) Record(family, change, {});
  }
  return family.handle().Ingest(paths, {.link = random.OneIn(2)});
}

void ModelRun::PassTime(std::chrono::milliseconds time) {
  clock.Advance(time);
  for (ModelFamily& family : families) family.contents.Expire(clock.WallNow());
}

void ModelRun::Record(ModelFamily& family, const ModelChange& change, const WriteOptions& options) {
  const std::chrono::milliseconds life = options.time_to_live.value_or(family.options.time_to_live);
  family.contents.Apply(change, life == kForever ? internal::kNever : clock.WallNow() + life);
  if (family.written_keys.back() != change.key) family.written_keys.push_back(change.key);
  if (change.kind == ModelChange::Kind::kDeleteRange) {
    family.written_keys.push_back(change.argument);
  }
}

void ModelRun::TakeSnapshot() {
  if (snapshots.size() > random.Below(8)) snapshots.erase(AnyOf(snapshots));
  snapshots.push_back({db->GetSnapshot()});
  for (const ModelFamily& family : families) {
    snapshots.back().models[family.name] = family.contents.Now();
  }
  if (random.OneIn(10)) snapshots.clear();
}

std::shared_ptr<const Model> ModelRun::ChooseView(const ModelFamily& family, ReadOptions& options) {
  options.fill_cache = !random.OneIn(5);
  options.use_filters = !random.OneIn(10);
  if (snapshots.empty() || random.OneIn(2)) return family.contents.Now();
  const ModelSnapshot& held = *AnyOf(snapshots);
  options.snapshot = &held.snapshot;
  return held.ModelOf(family);
}

ModelFamily& ModelRun::AnyFamily() { return random.OneIn(2) ? families.front() : *AnyOf(families); }

WriteOptions ModelRun::AnyWriteOptions() {
  WriteOptions options = {.sync = random.OneIn(300)};
  options.skip_log = !options.sync && random.OneIn(20);
  if (random.OneIn(8)) options.time_to_live = random.OneIn(4) ? kForever : AnyTimeToLive(random);
  return options;
}

}  // namespace siftdb::test
