#include "siftdb/db.h"

#include <array>

#include "db/engine.h"
#include "util/status.h"

namespace siftdb {
namespace {

using internal::Change;
using internal::Engine;
using internal::EntryKind;
using internal::Lookup;
using internal::View;
using internal::WriteOutcome;

// Copying this is a plain store, where making one is a call into Abseil.
const absl::Status& KeyNotFound() {
  static const absl::Status not_found(absl::StatusCode::kNotFound, "");
  return not_found;
}

// For a forked child, which lacks the engine's threads and must leave its files alone. It stays
// reachable, so that leak checkers pass over it.
void Abandon(std::unique_ptr<Engine> engine) {
  static auto& abandoned = *new std::vector<std::unique_ptr<Engine>>;
  abandoned.push_back(std::move(engine));
}

// A batch of one, which mostly fits on the stack.
absl::StatusOr<WriteOutcome> WriteOne(Engine& engine, const Change& change,
                                      const WriteOptions& options,
                                      const internal::Absence* only_if = nullptr) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckLimits(change.key, change.value));
  const size_t size = change.EncodedSize();
  std::array<char, 1024> small;
  const auto large = size > small.size() ? std::make_unique_for_overwrite<char[]>(size) : nullptr;
  char* const bytes = large != nullptr ? large.get() : small.data();
  change.EncodeTo(bytes);
  return engine.pipeline().Write({bytes, size}, options.sync, only_if);
}

}  // namespace

absl::StatusOr<std::unique_ptr<DB>> DB::Open(const std::filesystem::path& path,
                                             const Options& options) {
  return internal::OpenDatabase(path, options, {});
}

absl::StatusOr<Options> DB::StoredOptions(const std::filesystem::path& path) {
  return internal::ReadStoredOptions(path, internal::PosixFileSystem());
}

DB::DB(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}

DB::~DB() {
  if (engine_->gate().in_forked_child()) {
    Abandon(std::move(engine_));
    return;
  }
  Close().IgnoreError();
}

absl::Status DB::Put(std::string_view key, std::string_view value, const WriteOptions& options) {
  return WriteOne(*engine_, {EntryKind::kValue, key, value}, options).status();
}

absl::Status DB::Delete(std::string_view key, const WriteOptions& options) {
  return WriteOne(*engine_, {EntryKind::kDeletion, key}, options).status();
}

absl::Status DB::Write(const WriteBatch& batch, const WriteOptions& options) {
  SIFTDB_RETURN_IF_ERROR(batch.refusal_);
  return engine_->pipeline().Write(batch.encoded_, options.sync).status();
}

absl::StatusOr<bool> DB::PutIfAbsent(std::string_view key, std::string_view value,
                                     const WriteOptions& options) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckLimits(key, value));
  for (;;) {
    SIFTDB_RETURN_IF_ERROR(engine_->gate().status());
    // The slow part, with no lock held. The pipeline then rules out writes that came after it.
    const internal::Absence absence{key, engine_->timeline()->visible()};
    SIFTDB_ASSIGN_OR_RETURN(const bool present, Contains(key));
    if (present) return false;
    SIFTDB_ASSIGN_OR_RETURN(const WriteOutcome outcome,
                            WriteOne(*engine_, {EntryKind::kValue, key, value}, options, &absence));
    if (outcome != WriteOutcome::kLookAgain) return outcome == WriteOutcome::kWritten;
  }
}

absl::Status DB::Get(std::string_view key, std::string* value, const ReadOptions& options) {
  if (value == nullptr) [[unlikely]]
    return absl::InvalidArgumentError("Get needs a string for the value");
  const auto copy = [value](const Lookup& lookup, const View&) {
    value->assign(lookup.value());
    return absl::OkStatus();
  };
  return engine_->reader().Get<absl::Status>(key, options, copy, [] { return KeyNotFound(); });
}

absl::StatusOr<std::string> DB::Get(std::string_view key, const ReadOptions& options) {
  std::string value;
  SIFTDB_RETURN_IF_ERROR(Get(key, &value, options));
  return value;
}

absl::StatusOr<PinnedValue> DB::GetPinned(std::string_view key, const ReadOptions& options) {
  const auto pin = [](Lookup& lookup, const View& view) {
    return PinnedValue(lookup.Pin(view), lookup.value().size());
  };
  return engine_->reader().Get<absl::StatusOr<PinnedValue>>(key, options, pin,
                                                            [] { return KeyNotFound(); });
}

absl::StatusOr<bool> DB::Contains(std::string_view key, const ReadOptions& options) {
  return engine_->reader().Get<absl::StatusOr<bool>>(
      key, options, [](const Lookup&, const View&) { return true; }, [] { return false; });
}

absl::Status DB::MultiGet(std::span<const std::string_view> keys, internal::FoundCallback found,
                          const ReadOptions& options) {
  return engine_->reader().MultiGet(keys, options, found);
}

absl::StatusOr<std::vector<std::optional<std::string>>> DB::MultiGet(
    std::span<const std::string_view> keys, const ReadOptions& options) {
  std::vector<std::optional<std::string>> values(keys.size());
  SIFTDB_RETURN_IF_ERROR(MultiGet(
      keys, [&](size_t index, std::string_view value) { values[index].emplace(value); }, options));
  return values;
}

Iterator DB::NewIterator(const ReadOptions& options) {
  auto cursor = engine_->reader().NewCursor(options);
  return cursor.ok() ? Iterator(*std::move(cursor)) : Iterator(cursor.status());
}

absl::Status DB::Scan(const ReadOptions& options,
                      absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit) {
  Iterator iterator = NewIterator(options);
  for (const auto [key, value] : iterator) {
    if (!visit(key, value)) break;
  }
  return iterator.status();
}

Snapshot DB::GetSnapshot() {
  return Snapshot(std::make_unique<internal::SnapshotPin>(engine_->timeline()));
}

absl::Status DB::Flush() {
  SIFTDB_ASSIGN_OR_RETURN(const internal::Sequence last, engine_->pipeline().SealMemtable());
  return engine_->scheduler().WaitUntilFlushed(last);
}

absl::Status DB::Compact() { return Compact(std::nullopt, std::nullopt); }

absl::Status DB::Compact(std::optional<std::string_view> lower_bound,
                         std::optional<std::string_view> upper_bound) {
  SIFTDB_RETURN_IF_ERROR(Flush());
  return engine_->scheduler().CompactRange(lower_bound.value_or(""), upper_bound);
}

absl::Status DB::WaitForCompactions() {
  if (engine_->read_only() && engine_->tree().view() != nullptr) return absl::OkStatus();
  return engine_->scheduler().WaitUntilIdle();
}

absl::Status DB::Resume() { return engine_->Resume(); }

Stats DB::GetStats() const { return internal::CollectStats(*engine_); }

absl::Status DB::Close() { return engine_->Close(); }

}  // namespace siftdb
