#include "siftdb/key_space.h"

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/engine.h"
#include "db/engine/ingest.h"
#include "db/engine/stats.h"
#include "db/format/batch_format.h"
#include "db/format/key_errors.h"
#include "db/read/lookup.h"
#include "db/read/multi_lookup.h"
#include "db/read/reader.h"
#include "db/transaction/conditional_writes.h"
#include "db/version/column_family.h"
#include "db/write/commit.h"
#include "db/write/writer.h"
#include "siftdb/iterator.h"
#include "siftdb/options.h"
#include "siftdb/pinned_value.h"
#include "siftdb/write_batch.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb {

using internal::EntryKind;
using internal::Lookup;

KeySpace::KeySpace(std::shared_ptr<internal::Engine> engine,
                   std::shared_ptr<internal::ColumnFamily> family)
    : engine_(std::move(engine)), family_(std::move(family)) {}

absl::Status KeySpace::Put(std::string_view key, std::string_view value,
                           const WriteOptions& options) {
  return engine_->writer().Write(*family_, {EntryKind::kValue, key, value}, options).status();
}

absl::Status KeySpace::Delete(std::string_view key, const WriteOptions& options) {
  return engine_->writer().Write(*family_, {EntryKind::kDeletion, key}, options).status();
}

absl::Status KeySpace::DeleteRange(std::string_view lower_bound, std::string_view upper_bound,
                                   const WriteOptions& options) {
  return internal::DeleteRange(*engine_, family_, lower_bound, upper_bound, options);
}

absl::Status KeySpace::Merge(std::string_view key, std::string_view operand,
                             const WriteOptions& options) {
  return engine_->writer().Write(*family_, {EntryKind::kOperand, key, operand}, options).status();
}

absl::Status KeySpace::Write(const WriteBatch& batch, const WriteOptions& options) {
  if (const std::optional<internal::BatchRefusal>& refusal = batch.refusal_)
    return internal::AboutKey(refusal->cause, refusal->key,
                              refusal->family.value_or(family_->name()));
  return engine_->writer()
      .WriteBatch(*family_,
                  {batch.encoded_, batch.families_, batch.largest_value_bytes_, batch.is_unusual_},
                  options)
      .status();
}

absl::StatusOr<bool> KeySpace::PutIfAbsent(std::string_view key, std::string_view value,
                                           const WriteOptions& options) {
  return internal::PutIfAbsent(*engine_, *family_, key, value, options);
}

absl::StatusOr<std::vector<bool>> KeySpace::MultiPutIfAbsent(
    std::span<const std::string_view> keys, std::span<const std::string_view> values,
    const WriteOptions& options) {
  return internal::MultiPutIfAbsent(*engine_, *family_, keys, values, options);
}

absl::StatusOr<bool> KeySpace::CompareAndSwap(std::string_view key,
                                              std::optional<std::string_view> expected,
                                              std::string_view value, const WriteOptions& options) {
  if (!expected.has_value()) return PutIfAbsent(key, value, options);
  return internal::WriteIfEqual(*engine_, *family_, {EntryKind::kValue, key, value}, *expected,
                                options);
}

absl::StatusOr<bool> KeySpace::CompareAndDelete(std::string_view key, std::string_view expected,
                                                const WriteOptions& options) {
  return internal::WriteIfEqual(*engine_, *family_, {EntryKind::kDeletion, key}, expected, options);
}

absl::Status KeySpace::Ingest(const std::vector<std::filesystem::path>& tables,
                              const IngestOptions& options) {
  return internal::IngestTables(*engine_, family_, tables, options);
}

absl::Status KeySpace::Get(std::string_view key, std::string* value, const ReadOptions& options) {
  if (value == nullptr) [[unlikely]]
    return absl::InvalidArgumentError("Get needs a string for the value");
  return engine_->reader().Get(*family_, key, options,
                               [value](Lookup& lookup) { return lookup.TakeValue(*value); });
}

absl::StatusOr<std::string> KeySpace::Get(std::string_view key, const ReadOptions& options) {
  std::string value;
  SIFTDB_RETURN_IF_ERROR(Get(key, &value, options));
  return value;
}

absl::StatusOr<PinnedValue> KeySpace::GetPinned(std::string_view key, const ReadOptions& options) {
  PinnedValue pinned;
  SIFTDB_RETURN_IF_ERROR(engine_->reader().Get(*family_, key, options, [&](Lookup& lookup) {
    return lookup.Pin(pinned.data_, pinned.size_);
  }));
  return pinned;
}

absl::StatusOr<uint64_t> KeySpace::GetSize(std::string_view key, const ReadOptions& options) {
  absl::StatusOr<uint64_t> size;
  SIFTDB_RETURN_IF_ERROR(engine_->reader().Get(
      *family_, key, options, [&](Lookup& lookup) { return (size = lookup.TakeSize()).status(); }));
  return size;
}

absl::StatusOr<std::string> KeySpace::GetPart(std::string_view key, uint64_t offset, uint64_t size,
                                              const ReadOptions& options) {
  absl::StatusOr<std::string> part;
  SIFTDB_RETURN_IF_ERROR(engine_->reader().Get(*family_, key, options, [&](Lookup& lookup) {
    return (part = lookup.TakePart({offset, size})).status();
  }));
  return part;
}

absl::StatusOr<bool> KeySpace::Contains(std::string_view key, const ReadOptions& options) {
  return engine_->reader().Contains(*family_, key, options);
}

bool KeySpace::MayContain(std::string_view key) const {
  return engine_->reader().MayContain(*family_, key);
}

absl::Status KeySpace::MultiGet(std::span<const std::string_view> keys,
                                internal::FoundCallback found, const ReadOptions& options) {
  return engine_->reader().MultiGet(*family_, keys, options, found);
}

absl::StatusOr<std::vector<std::optional<std::string>>> KeySpace::MultiGet(
    std::span<const std::string_view> keys, const ReadOptions& options) {
  std::vector<std::optional<std::string>> values(keys.size());
  SIFTDB_RETURN_IF_ERROR(MultiGet(
      keys, [&](size_t index, std::string_view value) { values[index].emplace(value); }, options));
  return values;
}

absl::StatusOr<std::vector<bool>> KeySpace::MultiContains(std::span<const std::string_view> keys,
                                                          const ReadOptions& options) {
  return engine_->reader().MultiContains(*family_, keys, options);
}

Iterator KeySpace::NewIterator(const ReadOptions& options) {
  auto iterator = engine_->reader().NewIterator(*family_, options);
  return iterator.ok() ? Iterator(*std::move(iterator)) : Iterator(iterator.status());
}

absl::Status KeySpace::Scan(
    const ReadOptions& options,
    absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit) {
  return NewIterator(options).VisitAll(visit);
}

absl::StatusOr<RangeSize> KeySpace::ApproximateSize(
    std::optional<std::string_view> lower_bound,
    std::optional<std::string_view> upper_bound) const {
  const internal::ReadStateGuard guard(*family_);
  if (guard.get() == nullptr) return family_->ClosedStatus();
  return internal::EstimateSize(*guard.get(), {lower_bound.value_or(""), upper_bound});
}

absl::Status KeySpace::RebuildFilters(const FilterOptions& filter) {
  return internal::RebuildFilters(*engine_, family_, filter);
}

absl::StatusOr<FamilyOptions> KeySpace::GetFamilyOptions() const {
  const internal::ReadStateGuard guard(*family_);
  if (guard.get() == nullptr) return family_->ClosedStatus();
  return guard.get()->options();
}

}  // namespace siftdb
