#include "siftdb/key_space.h"

#include <utility>

#include "db/engine.h"
#include "db/maintenance.h"
#include "db/standalone/ingest.h"
#include "db/stats.h"
#include "util/base/status.h"

namespace siftdb {

using internal::EntryKind;
using internal::Lookup;

KeySpace::KeySpace(std::shared_ptr<internal::Engine> engine, std::shared_ptr<internal::Tree> tree)
    : engine_(std::move(engine)), tree_(std::move(tree)) {}

absl::Status KeySpace::Put(std::string_view key, std::string_view value,
                           const WriteOptions& options) {
  return engine_->writer().Write(*tree_, {EntryKind::kValue, key, value}, options).status();
}

absl::Status KeySpace::Delete(std::string_view key, const WriteOptions& options) {
  return engine_->writer().Write(*tree_, {EntryKind::kDeletion, key}, options).status();
}

absl::Status KeySpace::DeleteRange(std::string_view lower_bound, std::string_view upper_bound,
                                   const WriteOptions& options) {
  return engine_->writer()
      .Write(*tree_, {EntryKind::kRangeDeletion, lower_bound, upper_bound}, options)
      .status();
}

absl::Status KeySpace::Merge(std::string_view key, std::string_view operand,
                             const WriteOptions& options) {
  return engine_->writer().Write(*tree_, {EntryKind::kOperand, key, operand}, options).status();
}

absl::Status KeySpace::Write(const WriteBatch& batch, const WriteOptions& options) {
  SIFTDB_RETURN_IF_ERROR(batch.refusal_);
  return engine_->writer().WriteBatch(*tree_, {batch.encoded_, batch.families_, batch.has_merges_},
                                      options);
}

absl::StatusOr<bool> KeySpace::PutIfAbsent(std::string_view key, std::string_view value,
                                           const WriteOptions& options) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckLimits(key, value));
  SIFTDB_RETURN_IF_ERROR(internal::Writer::CheckOptions(options));
  for (;;) {
    SIFTDB_RETURN_IF_ERROR(engine_->gate().status());
    // The slow part, with no lock held. The pipeline then rules out writes that came after it.
    const internal::Absence absence{key, engine_->timeline()->visible()};
    SIFTDB_ASSIGN_OR_RETURN(const bool present, Contains(key));
    if (present) return false;
    SIFTDB_ASSIGN_OR_RETURN(
        const internal::WriteOutcome outcome,
        engine_->writer().Write(*tree_, {EntryKind::kValue, key, value}, options, &absence));
    if (outcome == internal::WriteOutcome::kWritten) return true;
  }
}

absl::Status KeySpace::Ingest(const std::vector<std::filesystem::path>& tables,
                              const IngestOptions& options) {
  return internal::Ingest(*engine_, *tree_, tables, options);
}

absl::Status KeySpace::Get(std::string_view key, std::string* value, const ReadOptions& options) {
  if (value == nullptr) [[unlikely]]
    return absl::InvalidArgumentError("Get needs a string for the value");
  return engine_->reader().Get(*tree_, key, options,
                               [value](const Lookup& lookup) { value->assign(lookup.value()); });
}

absl::StatusOr<std::string> KeySpace::Get(std::string_view key, const ReadOptions& options) {
  std::string value;
  SIFTDB_RETURN_IF_ERROR(Get(key, &value, options));
  return value;
}

absl::StatusOr<PinnedValue> KeySpace::GetPinned(std::string_view key, const ReadOptions& options) {
  PinnedValue pinned;
  SIFTDB_RETURN_IF_ERROR(engine_->reader().Get(*tree_, key, options, [&](Lookup& lookup) {
    pinned = PinnedValue(lookup.Pin(), lookup.value().size());
  }));
  return pinned;
}

absl::StatusOr<bool> KeySpace::Contains(std::string_view key, const ReadOptions& options) {
  const internal::Reader& reader = engine_->reader();
  absl::Status status = reader.Get(*tree_, key, options, [](const Lookup&) {});
  if (status == reader.not_found()) return false;
  if (!status.ok()) [[unlikely]]
    return status;
  return true;
}

bool KeySpace::MayContain(std::string_view key) const {
  return engine_->reader().MayContain(*tree_, key);
}

absl::Status KeySpace::MultiGet(std::span<const std::string_view> keys,
                                internal::FoundCallback found, const ReadOptions& options) {
  return engine_->reader().MultiGet(*tree_, keys, options, found);
}

absl::StatusOr<std::vector<std::optional<std::string>>> KeySpace::MultiGet(
    std::span<const std::string_view> keys, const ReadOptions& options) {
  std::vector<std::optional<std::string>> values(keys.size());
  SIFTDB_RETURN_IF_ERROR(MultiGet(
      keys, [&](size_t index, std::string_view value) { values[index].emplace(value); }, options));
  return values;
}

Iterator KeySpace::NewIterator(const ReadOptions& options) {
  auto cursor = engine_->reader().NewCursor(*tree_, options);
  return cursor.ok() ? Iterator(*std::move(cursor)) : Iterator(cursor.status());
}

absl::Status KeySpace::Scan(
    const ReadOptions& options,
    absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit) {
  Iterator iterator = NewIterator(options);
  for (const auto [key, value] : iterator) {
    if (!visit(key, value)) break;
  }
  return iterator.status();
}

absl::StatusOr<RangeSize> KeySpace::ApproximateSize(
    std::optional<std::string_view> lower_bound,
    std::optional<std::string_view> upper_bound) const {
  const internal::ViewGuard guard(*tree_);
  if (guard.get() == nullptr) return tree_->ClosedStatus();
  return internal::EstimateSize(*guard.get(), {lower_bound.value_or(""), upper_bound});
}

absl::Status KeySpace::RebuildFilters(const FilterOptions& filter) {
  return internal::RebuildFilters(*engine_, tree_, filter);
}

absl::StatusOr<FamilyOptions> KeySpace::GetFamilyOptions() const {
  const internal::ViewGuard guard(*tree_);
  if (guard.get() == nullptr) return tree_->ClosedStatus();
  return guard.get()->options();
}

}  // namespace siftdb
