#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/api/open.h"
#include "db/backup/backup.h"
#include "db/engine/checkpoint.h"
#include "db/engine/destroy.h"
#include "db/engine/engine.h"
#include "db/engine/environment.h"
#include "db/engine/families.h"
#include "db/engine/stats.h"
#include "db/feed/feed_reader.h"
#include "db/read/snapshot_pin.h"
#include "db/transaction/retries.h"
#include "db/transaction/transaction_state.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "db/write/commit.h"
#include "siftdb/db.h"
#include "siftdb/family.h"
#include "siftdb/key_space.h"
#include "siftdb/options.h"
#include "siftdb/snapshot.h"
#include "siftdb/stats.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"

namespace siftdb {
namespace {

using internal::ColumnFamily;
using internal::Engine;

internal::FileSystem& FileSystemOf(const Options& options) {
  return internal::FileSystem::Of(options.file_system.get());
}

}  // namespace

absl::StatusOr<std::unique_ptr<DB>> DB::Open(const std::filesystem::path& path,
                                             const Options& options) {
  return internal::OpenDatabase(path, options, internal::Environment::For(options));
}

absl::StatusOr<Options> DB::StoredOptions(const std::filesystem::path& path, Options options) {
  internal::FileSystem& file_system = FileSystemOf(options);
  return internal::ReadStoredOptions(path, file_system, std::move(options));
}

absl::Status DB::Destroy(const std::filesystem::path& path, const Options& options) {
  return internal::DestroyDatabase(path, FileSystemOf(options));
}

DB::DB(const std::shared_ptr<Engine>& engine) : KeySpace(engine, engine->default_family()) {}

DB::~DB() {
  if (engine_->error().in_forked_child()) {
    internal::NeverDestroy(engine_);
    return;
  }
  // Nobody gets the status, and an earlier failure has been reported already.
  const bool was_sound = engine_->error().ok();
  if (const absl::Status closed = Close(); was_sound && !closed.ok()) engine_->Report(closed);
}

absl::StatusOr<Family> DB::CreateFamily(std::string_view name, const FamilyOptions& options) {
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<ColumnFamily> created,
                          internal::CreateFamily(*engine_, name, options));
  return Family(engine_, std::move(created));
}

absl::StatusOr<Family> DB::OpenFamily(std::string_view name) {
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<ColumnFamily> found,
                          internal::FindFamily(*engine_, name));
  return Family(engine_, std::move(found));
}

absl::StatusOr<Family> DB::OpenFamily(std::string_view name, const FamilyOptions& options) {
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<ColumnFamily> found,
                          internal::FindFamily(*engine_, name));
  SIFTDB_RETURN_IF_ERROR(internal::ChangeOptions(*engine_, *found, options));
  return Family(engine_, std::move(found));
}

absl::StatusOr<Family> DB::OpenOrCreateFamily(std::string_view name, const FamilyOptions& options) {
  // Another thread may create or drop it between any two steps.
  for (;;) {
    if (const std::shared_ptr<ColumnFamily> found = engine_->families().Find(name)) {
      absl::Status changed = internal::ChangeOptions(*engine_, *found, options);
      if (changed.ok()) return Family(engine_, found);
      if (engine_->families().Holds(*found)) return changed;
    }
    absl::StatusOr<Family> created = CreateFamily(name, options);
    if (!absl::IsAlreadyExists(created.status())) return created;
  }
}

std::vector<std::string> DB::ListFamilies() const {
  std::vector<std::string> names;
  for (const std::shared_ptr<ColumnFamily>& each : engine_->families().all()) {
    if (each->exists()) names.push_back(each->name());
  }
  return names;
}

absl::Status DB::DropFamily(std::string_view name) { return internal::DropFamily(*engine_, name); }

Snapshot DB::GetSnapshot() {
  using internal::SnapshotPin;
  if (engine_->error().in_forked_child()) return {};  // which may not take the snapshots' lock
  std::optional<internal::CatalogSnapshot> frozen;
  if (engine_->read_only()) frozen = engine_->catalog().Freeze();
  if (!frozen.has_value()) return Snapshot(std::make_unique<SnapshotPin>(engine_->snapshots()));
  return Snapshot(std::make_unique<SnapshotPin>(engine_->snapshots(), std::move(frozen->states),
                                                frozen->point));
}

Transaction DB::Begin() {
  return {std::make_shared<internal::TransactionState>(engine_, GetSnapshot()), family_};
}

absl::Status DB::Transact(absl::FunctionRef<absl::Status(Transaction&)> body,
                          const WriteOptions& options) {
  constexpr int kMaxExpiries = 16;
  int expiries = 0;
  for (internal::Retries retries(engine_->precedence());;) {
    Transaction transaction = Begin();
    SIFTDB_RETURN_IF_ERROR(body(transaction));
    absl::Status outcome = transaction.Commit(options);
    if (!absl::IsAborted(outcome)) return outcome;
    // No pause and no precedence stops the clock.
    if (!transaction.state_->has_expired()) {
      retries.AfterConflict(transaction.state_->Families());
    } else if (++expiries == kMaxExpiries) {
      return outcome;
    }
  }
}

absl::StatusOr<ChangeFeed> DB::Changes(SequenceNumber since, const FeedOptions& options) {
  SIFTDB_ASSIGN_OR_RETURN(const internal::Sequence visible, engine_->SettleForFeed());
  auto reader = std::make_unique<internal::FeedReader>(
      engine_->tables().directory(), engine_->tables().database(),
      internal::Sequence{internal::Raw(since)}, options);
  SIFTDB_RETURN_IF_ERROR(
      reader->Start(visible, engine_->read_only() ? visible : engine_->sequencer().visible()));
  return ChangeFeed(engine_, std::move(reader));
}

SequenceNumber DB::LastSequence() const { return internal::Public(engine_->sequencer().visible()); }

absl::StatusOr<SequenceNumber> DB::OldestSequence() const {
  SIFTDB_RETURN_IF_ERROR(engine_->CheckOpen());
  SIFTDB_ASSIGN_OR_RETURN(const auto manifest, internal::PresentManifest(engine_->tables()));
  return internal::Public(manifest.history.start);
}

absl::Status DB::SyncLog() {
  return engine_->pipeline().Apply({.wal_use = internal::WalUse::kSync}).status();
}

absl::Status DB::Flush() { return internal::Flush(*engine_, engine_->families().all()); }

absl::Status DB::Compact(const ProgressListener& listener) {
  return internal::Compact(*engine_, engine_->families().all(), {}, listener);
}

absl::Status DB::Compact(std::optional<std::string_view> lower_bound,
                         std::optional<std::string_view> upper_bound,
                         const ProgressListener& listener) {
  return internal::Compact(*engine_, {family_}, {lower_bound.value_or(""), upper_bound}, listener);
}

absl::Status DB::WaitForCompactions() {
  if (engine_->read_only() && family_->exists()) return absl::OkStatus();
  return engine_->WaitForCompactions();
}

absl::Status DB::Checkpoint(const std::filesystem::path& path, SequenceNumber* sequence) {
  SIFTDB_ASSIGN_OR_RETURN(const internal::Sequence last,
                          internal::WriteCheckpoint(*engine_, path, sequence != nullptr));
  if (sequence != nullptr) *sequence = internal::Public(last);
  return absl::OkStatus();
}

absl::StatusOr<BackupInfo> DB::Backup(const std::filesystem::path& directory,
                                      const ProgressListener& listener) {
  return internal::CreateBackup(*engine_, directory, listener);
}

absl::Status DB::Refresh() { return engine_->Refresh(); }

absl::Status DB::Resume() { return engine_->Resume(); }

Stats DB::GetStats() const { return internal::DatabaseStats(*engine_); }

absl::Status DB::Close() { return engine_->Close(); }

}  // namespace siftdb
