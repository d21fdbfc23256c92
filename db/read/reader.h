// Turns a read call into a read state, a read point and a search. It changes nothing but the
// families' counts and hints, and is safe to share between threads.

#ifndef SIFTDB_DB_READ_READER_H_
#define SIFTDB_DB_READ_READER_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/read/db_iterator.h"
#include "db/read/filter_fast_path.h"
#include "db/read/lookup.h"
#include "db/read/multi_lookup.h"
#include "db/state/sequencer.h"
#include "db/state/snapshot_list.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "siftdb/options.h"
#include "table/read/block_access.h"
#include "util/filter/bloom.h"
#include "util/fs/read_queue.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class Reader {
 public:
  Reader(const Sequencer& sequencer, const SnapshotList& snapshots, ReadRings& rings)
      : sequencer_(sequencer), snapshots_(snapshots), rings_(rings) {}

  // Whether the caller is likely to write the key next. Only speed depends on it.
  enum class Purpose { kRead, kWrite };

  // The result of `found(lookup)`, which may not use the database; or `NotFound`, or an error.
  // All that a plain miss does not need is out of line.
  template <typename Found>
  absl::Status Get(const ColumnFamily& family, std::string_view key, const ReadOptions& options,
                   Found found, Purpose purpose = Purpose::kRead) const {
    absl::Status outcome = not_found_;
    const auto search = [&, key, found](ReadStateGuard& guard, const KeyProbe* probe) {
      outcome = Search(family, guard, key, probe, options, found);
    };
    if (options.use_filters && options.snapshot == nullptr && options.trace == nullptr) [[likely]] {
      (purpose == Purpose::kRead ? fast_path_.one : fast_path_.one_to_write)(family, key, search);
    } else {
      SearchUnprobed(family, search);
    }
    return outcome;
  }

  absl::StatusOr<bool> Contains(const ColumnFamily& family, std::string_view key,
                                const ReadOptions& options,
                                Purpose purpose = Purpose::kRead) const {
    absl::Status status = Get(
        family, key, options, [](const Lookup&) { return absl::OkStatus(); }, purpose);
    if (status == not_found_) return false;
    if (!status.ok()) [[unlikely]]
      return status;
    return true;
  }

  absl::Status MultiGet(const ColumnFamily& family, std::span<const std::string_view> keys,
                        const ReadOptions& options, FoundCallback found) const;
  absl::StatusOr<std::vector<bool>> MultiContains(const ColumnFamily& family,
                                                  std::span<const std::string_view> keys,
                                                  const ReadOptions& options) const;
  // The same in a state that the caller holds by a counted reference, for keys within the limit.
  // `point` must have been taken while that was its family's state.
  absl::StatusOr<std::vector<bool>> MultiContains(const ReadState& state, ReadPoint point,
                                                  std::span<const std::string_view> keys,
                                                  const ReadOptions& options = {}) const;

  absl::StatusOr<std::unique_ptr<DbIterator>> NewIterator(const ColumnFamily& family,
                                                          const ReadOptions& options) const;

  bool MayContain(const ColumnFamily& family, std::string_view key) const;

  // Comparing with this is inlined, where `absl::IsNotFound` is a call.
  const absl::Status& not_found() const { return not_found_; }

 private:
  using FoundLookup = absl::FunctionRef<absl::Status(Lookup&)>;

  static ReadContext ContextOf(const ReadState& state, ReadPoint point,
                               const ReadOptions& options) {
    return {state,
            point,
            {options.fill_cache ? CacheUse::kFill : CacheUse::kLookOnly, &state.counts->events},
            options.use_filters};
  }

  ReadPoint PresentOf(ReadStateGuard& guard) const;

  // The context is of the guard's state, unless a snapshot has one of its own, which `held` then
  // holds.
  absl::StatusOr<ReadContext> Begin(const ColumnFamily& family, ReadStateGuard& guard,
                                    const ReadOptions& options,
                                    std::shared_ptr<const ReadState>& held) const;
  // For a longer read: `held` always holds the state.
  absl::StatusOr<ReadContext> BeginCounted(const ColumnFamily& family, const ReadOptions& options,
                                           std::shared_ptr<const ReadState>& held) const;

  static void SearchUnprobed(const ColumnFamily& family, FilterFastPath::Search search);
  // `probe` may be null.
  absl::Status Search(const ColumnFamily& family, ReadStateGuard& guard, std::string_view key,
                      const KeyProbe* probe, const ReadOptions& options, FoundLookup found) const;

  const Sequencer& sequencer_;
  const SnapshotList& snapshots_;
  ReadRings& rings_;
  const FilterFastPath fast_path_ = FilterFastPath::For(FastestProbeKind());
  // Copying this is a plain store, where making one is a call into Abseil.
  const absl::Status not_found_{absl::StatusCode::kNotFound, ""};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_READER_H_
