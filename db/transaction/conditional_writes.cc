#include "db/transaction/conditional_writes.h"

#include <algorithm>
#include <cstddef>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "db/read/lookup.h"
#include "db/transaction/retries.h"
#include "db/write/precondition.h"
#include "db/write/writer.h"
#include "siftdb/limits.h"
#include "util/base/clock.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

// Calls `attempt` with the last sequence number so far, until it has not lost a race.
template <typename Attempt>
auto UntilUncontested(Engine& engine, ColumnFamily& family, const WriteOptions& options,
                      Attempt attempt) -> decltype(attempt(Sequence{})) {
  SIFTDB_RETURN_IF_ERROR(Writer::CheckOptions(options));
  for (Retries retries(engine.precedence());; retries.AfterConflict({family.shared_from_this()})) {
    SIFTDB_RETURN_IF_ERROR(engine.error().status());
    auto outcome = attempt(engine.sequencer().visible());
    if (outcome.ok() || !absl::IsAborted(outcome.status())) [[likely]]
      return outcome;
  }
}

absl::StatusOr<bool> WriteIfUntouched(Engine& engine, ColumnFamily& family, const Change& change,
                                      Sequence as_of, WallTime until, const WriteOptions& options) {
  const FamilyReads read{&family, {&change.key, 1}};
  const Precondition untouched{{&read, 1}, as_of, until};
  SIFTDB_RETURN_IF_ERROR(engine.writer().Write(family, change, options, &untouched).status());
  return true;
}

}  // namespace

absl::StatusOr<bool> PutIfAbsent(Engine& engine, ColumnFamily& family, std::string_view key,
                                 std::string_view value, const WriteOptions& options) {
  SIFTDB_RETURN_IF_ERROR(CheckLimits(family.name(), key, value));
  return UntilUncontested(engine, family, options, [&](Sequence as_of) -> absl::StatusOr<bool> {
    SIFTDB_ASSIGN_OR_RETURN(const bool present,
                            engine.reader().Contains(family, key, {}, Reader::Purpose::kWrite));
    if (present) return false;
    return WriteIfUntouched(engine, family, {EntryKind::kValue, key, value}, as_of, kNever,
                            options);
  });
}

absl::StatusOr<std::vector<bool>> MultiPutIfAbsent(Engine& engine, ColumnFamily& family,
                                                   std::span<const std::string_view> keys,
                                                   std::span<const std::string_view> values,
                                                   const WriteOptions& options) {
  if (!values.empty() && values.size() != keys.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("there are ", keys.size(), " keys, but ", values.size(), " values"));
  }
  const auto put_at = [&](size_t index) {
    return Change{EntryKind::kValue, keys[index], values.empty() ? "" : values[index]};
  };
  size_t bytes = 0;
  size_t largest_value_bytes = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    SIFTDB_RETURN_IF_ERROR(CheckChange(family.name(), put_at(i)));
    bytes += put_at(i).EncodedSize();
    largest_value_bytes = std::max(largest_value_bytes, put_at(i).value.size());
  }
  if (bytes > kMaxBatchBytes) return OverLimit("batch", bytes, kMaxBatchBytes);

  const auto attempt = [&](Sequence as_of) -> absl::StatusOr<std::vector<bool>> {
    SIFTDB_ASSIGN_OR_RETURN(std::vector<bool> flags,
                            engine.reader().MultiContains(family, keys, {}));
    flags.flip();
    const auto hash = [](std::string_view key) { return Raw(HashKey(key)); };
    absl::flat_hash_set<std::string_view, decltype(hash), std::equal_to<>> distinct(0, hash);
    distinct.reserve(keys.size());
    std::vector<std::string_view> absent;
    absent.reserve(keys.size());
    std::string changes;
    changes.reserve(bytes);
    for (size_t i = 0; i < keys.size(); ++i) {
      flags[i] = flags[i] && distinct.insert(keys[i]).second;
      if (!flags[i]) continue;
      absent.push_back(keys[i]);
      put_at(i).AppendTo(changes);
    }
    if (absent.empty()) return flags;
    const FamilyReads read{&family, absent};
    const Precondition untouched{{&read, 1}, as_of};
    const BatchContents batch{changes, {}, largest_value_bytes};
    SIFTDB_RETURN_IF_ERROR(engine.writer().WriteBatch(family, batch, options, &untouched).status());
    return flags;
  };
  return UntilUncontested(engine, family, options, attempt);
}

absl::StatusOr<bool> WriteIfEqual(Engine& engine, ColumnFamily& family, const Change& change,
                                  std::string_view expected, const WriteOptions& options) {
  SIFTDB_RETURN_IF_ERROR(CheckChange(family.name(), change));
  return UntilUncontested(engine, family, options, [&](Sequence as_of) -> absl::StatusOr<bool> {
    bool is_equal = false;
    WallTime deadline = kNever;
    absl::Status read =
        engine.reader().Get(family, change.key, {}, [&](Lookup& lookup) -> absl::Status {
          deadline = lookup.deadline();
          SIFTDB_ASSIGN_OR_RETURN(is_equal, lookup.Equals(expected));
          return absl::OkStatus();
        });
    if (!read.ok() && !absl::IsNotFound(read)) return read;
    if (!is_equal) return false;
    return WriteIfUntouched(engine, family, change, as_of, deadline, options);
  });
}

}  // namespace siftdb::internal
