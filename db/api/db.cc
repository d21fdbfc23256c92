#include "siftdb/db.h"

#include <utility>

#include "db/checkpoint.h"
#include "db/destroy.h"
#include "db/engine.h"
#include "db/maintenance.h"
#include "db/open.h"
#include "db/stats.h"
#include "util/base/status.h"

namespace siftdb {
namespace {

using internal::Engine;
using internal::Tree;

internal::FileSystem& FileSystemOf(const Options& options) {
  return internal::FileSystem::Of(options.file_system.get());
}

// For a forked child, which lacks the engine's threads and must leave its files alone. It stays
// reachable, so that leak checkers pass over it.
void Abandon(std::shared_ptr<Engine> engine) {
  static auto& abandoned = *new std::vector<std::shared_ptr<Engine>>;
  abandoned.push_back(std::move(engine));
}

}  // namespace

absl::StatusOr<std::unique_ptr<DB>> DB::Open(const std::filesystem::path& path,
                                             const Options& options) {
  return internal::OpenDatabase(path, options, {.file_system = &FileSystemOf(options)});
}

absl::StatusOr<Options> DB::StoredOptions(const std::filesystem::path& path, Options options) {
  internal::FileSystem& file_system = FileSystemOf(options);
  return internal::ReadStoredOptions(path, file_system, std::move(options));
}

absl::Status DB::Destroy(const std::filesystem::path& path, const Options& options) {
  return internal::DestroyDatabase(path, FileSystemOf(options));
}

DB::DB(const std::shared_ptr<Engine>& engine)
    : KeySpace(engine, engine->forest().trees().front()) {}

DB::~DB() {
  if (engine_->gate().in_forked_child()) {
    Abandon(engine_);
    return;
  }
  Close().IgnoreError();
}

absl::StatusOr<Family> DB::CreateFamily(std::string_view name, const FamilyOptions& options) {
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<Tree> created,
                          internal::CreateFamily(*engine_, name, options));
  return Family(engine_, std::move(created));
}

absl::StatusOr<Family> DB::OpenFamily(std::string_view name) {
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<Tree> found, internal::FindFamily(*engine_, name));
  return Family(engine_, std::move(found));
}

absl::StatusOr<Family> DB::OpenFamily(std::string_view name, const FamilyOptions& options) {
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<Tree> found, internal::FindFamily(*engine_, name));
  SIFTDB_RETURN_IF_ERROR(internal::ReplaceOptions(*engine_, *found, options));
  return Family(engine_, std::move(found));
}

std::vector<std::string> DB::ListFamilies() const {
  std::vector<std::string> names;
  for (const std::shared_ptr<Tree>& each : engine_->forest().trees()) {
    if (each->is_open()) names.push_back(each->name());
  }
  return names;
}

absl::Status DB::DropFamily(std::string_view name) { return internal::DropFamily(*engine_, name); }

Snapshot DB::GetSnapshot() {
  std::optional<internal::FamilyViews> views;
  if (engine_->read_only()) {
    if (auto frozen = engine_->installer().Freeze()) views = std::move(frozen->views);
  }
  return Snapshot(std::make_unique<internal::SnapshotPin>(engine_->timeline(), std::move(views)));
}

absl::Status DB::SyncLog() {
  return engine_->pipeline().Write({}, internal::LogUse::kSync).status();
}

absl::Status DB::Flush() { return internal::Flush(*engine_, engine_->forest().trees()); }

absl::Status DB::Compact() {
  SIFTDB_RETURN_IF_ERROR(Flush());
  for (const std::shared_ptr<Tree>& each : engine_->forest().trees()) {
    absl::Status outcome = internal::Compact(*engine_, each, {});
    const bool was_dropped = !each->is_open() && engine_->gate().is_open();
    if (!outcome.ok() && !was_dropped) return outcome;
  }
  return absl::OkStatus();
}

absl::Status DB::Compact(std::optional<std::string_view> lower_bound,
                         std::optional<std::string_view> upper_bound) {
  return internal::Compact(*engine_, tree_, {lower_bound.value_or(""), upper_bound});
}

absl::Status DB::WaitForCompactions() {
  if (engine_->read_only() && tree_->is_open()) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(engine_->gate().status());
  return engine_->chores().RunUntilIdle();
}

absl::Status DB::Checkpoint(const std::filesystem::path& path) {
  return internal::WriteCheckpoint(*engine_, path);
}

absl::Status DB::Refresh() { return engine_->Refresh(); }

absl::Status DB::Resume() { return engine_->Resume(); }

Stats DB::GetStats() const { return internal::DatabaseStats(*engine_); }

absl::Status DB::Close() { return engine_->Close(); }

}  // namespace siftdb
