// Writes sorted records straight into the last level of a new database, with no log, no sorting
// and no second copy of the tables.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <future>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "db/compaction/plan.h"
#include "db/files/new_tables.h"
#include "db/files/table_cache.h"
#include "db/files/value_mover.h"
#include "db/format/batch_format.h"
#include "db/format/file_names.h"
#include "db/format/key_errors.h"
#include "db/format/manifest_state.h"
#include "db/format/settings.h"
#include "db/recovery/database_builder.h"
#include "siftdb/family.h"
#include "siftdb/limits.h"
#include "util/base/coding.h"
#include "util/base/prefetch.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

constexpr Sequence kBuiltSequence{1};

// Takes records in batches, which a second thread makes tables of while the caller reads on.
class BatchedRun {
 public:
  BatchedRun(TableCache& tables, const FamilyState& family)
      : run_(tables,
             {.family = family.id,
              .filter = FilterSpecFor(family.settings.options.filter, kLastLevel),
              .codec = CodecFor(family.settings.options, kLastLevel),
              .use_second_thread = true},
             TargetSizes(family.settings.options.write_buffer_size).table_bytes),
        values_(tables, family.settings.options) {}

  absl::Status Add(std::string_view key, std::string_view value) {
    if (const Change put{EntryKind::kValue, key, value}; !IsAllowed(put)) [[unlikely]]
      return absl::InvalidArgumentError(
          absl::StrCat("key ", Quoted(key), ": ", FaultIn(put).message()));
    const size_t size =
        VarintSize(key.size()) + key.size() + VarintSize(value.size()) + value.size();
    if (filled_bytes_ + size > filling_.size()) [[unlikely]] {
      SIFTDB_RETURN_IF_ERROR(HandOver());
      filling_.resize(std::max(kBatchBytes, size));
    }
    char* const next = StoreBytes(StoreVarint(&filling_[filled_bytes_], key.size()), key);
    StoreBytes(StoreVarint(next, value.size()), value);
    filled_bytes_ += size;
    return absl::OkStatus();
  }

  absl::Status Finish(const FamilyState& family, DatabaseBuilder& builder) {
    SIFTDB_RETURN_IF_ERROR(HandOver());
    SIFTDB_RETURN_IF_ERROR(Await());
    return builder.AddFamily(family, run_, values_);
  }

 private:
  static constexpr size_t kBatchBytes = size_t{1} << 20;

  absl::Status Await() { return written_.valid() ? written_.get() : absl::OkStatus(); }

  absl::Status HandOver() {
    SIFTDB_RETURN_IF_ERROR(Await());
    filling_.swap(writing_);
    const std::string_view batch(writing_.data(), std::exchange(filled_bytes_, 0));
    written_ = std::async(std::launch::async, &BatchedRun::Write, this, batch);
    return absl::OkStatus();
  }

  absl::Status Write(std::string_view batch) {
    // The batch before this one is being overwritten, so its last key was copied.
    std::optional<std::string_view> previous = last_key_;
    for (ByteReader records(batch); !records.empty();) {
      const std::string_view key = records.String();
      const Entry entry{kBuiltSequence, EntryKind::kValue, records.String()};
      if (previous.has_value() && CompareKeys(key, *previous) <= 0) [[unlikely]]
        return absl::DataLossError("keys must rise, but " + Quoted(key) + " follows " +
                                   Quoted(*previous));
      std::span<const Entry> only(&entry, 1);
      SIFTDB_RETURN_IF_ERROR(values_.Move(key, only));
      SIFTDB_RETURN_IF_ERROR(run_.Add(key, only));
      previous = key;
    }
    if (previous.has_value()) last_key_ = std::string(*previous);
    return absl::OkStatus();
  }

  // The caller's members are kept off the cache lines of the second thread's.
  std::string filling_;
  size_t filled_bytes_ = 0;
  alignas(kCacheLineBytes) NewRun run_;
  ValueMover values_;
  std::string writing_;
  std::optional<std::string> last_key_;
  std::future<absl::Status> written_;  // last, so that destruction waits for it first
};

absl::Status BuildFamily(const FamilyState& family, DatabaseBuilder& builder,
                         absl::FunctionRef<absl::Status(admin::RecordSink)> fill) {
  if (family.name.empty() || family.name.size() > kMaxFamilyNameBytes)
    return absl::InvalidArgumentError(
        absl::StrCat("a name has 1 to ", kMaxFamilyNameBytes, " bytes"));
  BatchedRun run(builder.tables(), family);
  SIFTDB_RETURN_IF_ERROR(
      fill([&](std::string_view key, std::string_view value) { return run.Add(key, value); }));
  return run.Finish(family, builder);
}

}  // namespace
}  // namespace siftdb::internal

absl::Status siftdb::admin::BuildDatabase(
    const std::filesystem::path& path, std::span<const std::string> families,
    absl::FunctionRef<absl::Status(size_t family, RecordSink sink)> fill) {
  if (families.empty() || families.front() != kDefaultFamily)
    return absl::InvalidArgumentError("the default family must come first");
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, internal::PosixFileSystem().OpenDirectory(path));
  internal::DatabaseBuilder builder(directory,
                                    static_cast<internal::DatabaseId>(internal::RandomBits()),
                                    internal::FileNumber{1});
  for (size_t index = 0; index < families.size(); ++index) {
    const absl::Status built = internal::BuildFamily(
        {static_cast<internal::FamilyId>(index), families[index], {}, internal::kBuiltSequence},
        builder, [&](RecordSink sink) { return fill(index, sink); });
    if (!built.ok())
      return {built.code(),
              absl::StrCat("family ", internal::Quoted(families[index]), ": ", built.message())};
  }
  return builder.Finish({}, std::nullopt);
}
