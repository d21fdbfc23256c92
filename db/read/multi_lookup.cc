#include "db/read/multi_lookup.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "db/format/key_errors.h"
#include "db/read/get_context.h"
#include "db/read/large_value.h"
#include "db/read/value_read_ahead.h"
#include "db/version/table_locator.h"
#include "table/read/block_batch.h"
#include "util/base/status.h"
#include "util/cache/block.h"
#include "util/cache/block_cache.h"
#include "util/kv/entry.h"
#include "util/kv/key_index.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {
namespace {

// A key that a candidate's filter has let through.
struct Suspect {
  size_t index;
  KeyProbe probe;
  const Candidate* candidate;
};

// Where a suspect would be.
struct Visit {
  const Table* table;
  size_t block;
  const Suspect* suspect;
  size_t number_in_batch = 0;

  const CacheSlot& slot() const { return table->index().cache_slot(block); }
  auto place() const { return std::pair(table, block); }
};

// A key whose value is in a value file.
struct LargeValue {
  size_t index;
  ValueRef ref;
};

class Batch {
 public:
  // The answers go to `found` or to `present`. The other is null.
  Batch(const MultiLookup& lookup, std::span<const std::string_view> keys,
        const FoundCallback* found, std::vector<bool>* present)
      : fast_path_(lookup.fast_path),
        context_(lookup.context),
        keys_(keys),
        found_(found),
        present_(present),
        blocks_(context_.access, lookup.rings),
        values_(context_.state, context_.access.cache_use) {}

  absl::Status Run() {
    std::array<KeyProbe, kMaxProbedKeys> probes;
    for (size_t first = 0; first < keys_.size(); first += kMaxProbedKeys)
      ProbeKeys(first, std::min(kMaxProbedKeys, keys_.size() - first), probes);
    // A suspect that its table lacks comes back for the next one.
    while (!suspects_.empty()) SIFTDB_RETURN_IF_ERROR(SearchTables(std::exchange(suspects_, {})));
    SIFTDB_RETURN_IF_ERROR(MergeKeysWithOperands());
    return ReadLargeValues();
  }

 private:
  // Settles all that memory alone can.
  void ProbeKeys(size_t first, size_t count, std::span<KeyProbe, kMaxProbedKeys> probes) {
    const std::span<const std::string_view> keys = keys_.subspan(first, count);
    uint32_t maybes = 0;
    if (context_.use_filters) {
      maybes = fast_path_.many(context_.state, keys, probes);
    } else {
      for (size_t i = 0; i < count; ++i) probes[i] = KeyProbe::Start(context_.state, keys[i]);
      maybes = ~uint32_t{0} >> (kMaxProbedKeys - count);
    }
    for (const auto& memtable : context_.state.memtables) {
      absl::InlinedVector<std::string_view, kMaxProbedKeys> sought;
      for (uint32_t rest = maybes; rest != 0; rest &= rest - 1) {
        const int i = std::countr_zero(rest);
        if (memtable->MayContain(probes[i].hash)) sought.push_back(keys[i]);
      }
      memtable->Prefetch(sought);
    }
    for (; maybes != 0; maybes &= maybes - 1) {
      const int i = std::countr_zero(maybes);
      Start(first + i);
      Conclude(first + i, probes[i], context_.SearchMemtables(keys[i], probes[i].hash, get_));
    }
  }

  absl::Status SearchTables(const std::vector<Suspect>& suspects) {
    std::vector<Visit> visits = FindBlocks(suspects);
    std::ranges::sort(visits, {}, [](const Visit& visit) { return visit.place(); });
    for (std::span<Visit> rest = visits; !rest.empty();) {
      const size_t count = FillBatch(rest);
      blocks_.Read();
      SIFTDB_RETURN_IF_ERROR(SearchBatch(rest.first(count)));
      blocks_.Clear();
      rest = rest.subspan(count);
    }
    return absl::OkStatus();
  }

  [[gnu::flatten]] std::vector<Visit> FindBlocks(std::span<const Suspect> suspects) const {
    // About as many as the processor can wait for at once.
    std::array<KeyIndex::Search, 8> searches;
    std::vector<Visit> visits;
    visits.reserve(suspects.size());
    for (size_t i = 0; i < suspects.size() + searches.size(); ++i) {
      KeyIndex::Search& search = searches[i % searches.size()];
      if (i >= searches.size()) {
        const Suspect& earlier = suspects[i - searches.size()];
        visits.push_back({earlier.candidate->table, search.LowerBound(), &earlier});
        PrefetchLine(&visits.back().slot());
      }
      if (i < suspects.size()) {
        search = suspects[i].candidate->table->index().ApproachSeparators(keys_[suspects[i].index]);
      }
    }
    return visits;
  }

  // Returns how many of the visits have their blocks in the batch.
  size_t FillBatch(std::span<Visit> visits) {
    constexpr size_t kBlocksAhead = 4;
    for (const Visit& visit : visits.first(std::min(kBlocksAhead, visits.size())))
      BlockCache::Prefetch(visit.slot());
    const Block* cached = nullptr;
    size_t count = 0;
    for (size_t added = 0; count < visits.size(); ++count) {
      if (count + kBlocksAhead < visits.size())
        BlockCache::Prefetch(visits[count + kBlocksAhead].slot());
      Visit& visit = visits[count];
      if (count == 0 || visit.place() != visits[count - 1].place()) {
        if (blocks_.is_full()) break;
        cached = blocks_.Add(*visit.table, visit.block);
        ++added;
      }
      visit.number_in_batch = added - 1;
      if (cached != nullptr) Table::PrefetchRow(*cached, visit.suspect->probe.hash);
    }
    return count;
  }

  absl::Status SearchBatch(std::span<const Visit> visits) {
    BlockLease lease;  // owns its block, which leaves the hazard slot to whatever `found_` does
    absl::Status read;
    for (size_t i = 0; i < visits.size(); ++i) {
      if (i == 0 || visits[i].number_in_batch != visits[i - 1].number_in_batch)
        read = blocks_.Take(visits[i].number_in_batch, lease);
      const auto& [index, probe, candidate] = *visits[i].suspect;
      const Sequence tombstone = Start(index);
      const absl::StatusOr<bool> wants_older =
          read.ok() ? context_.SearchBlock(*candidate, visits[i].block, lease, keys_[index],
                                           probe.hash, get_)
                    : read;
      if (wants_older.ok()) {
        Conclude(index, probe, *wants_older);
      } else if (!IsExcused(wants_older.status(), *candidate, tombstone)) {
        return AboutKey(wants_older.status(), keys_[index], *context_.state.family_name);
      }
    }
    return absl::OkStatus();
  }

  // Returns the range tombstone over the key.
  Sequence Start(size_t index) {
    const Sequence tombstone =
        context_.state.CoveringTombstone(keys_[index], context_.point.sequence);
    get_.Start(keys_[index], tombstone);
    return tombstone;
  }

  void Conclude(size_t index, KeyProbe probe, bool wants_older) {
    if (get_.merging()) return with_operands_.push_back(index);
    if (found_ != nullptr && !get_.is_loaded()) return large_.push_back({index, *get_.unread()});
    if (get_.found()) return Report(index, found_ != nullptr ? get_.value() : "");
    if (!wants_older) return;
    while (const Candidate* candidate = probe.rest.Next()) {
      if (!context_.RulesOut(*candidate, probe))
        return suspects_.push_back({index, probe, candidate});
    }
  }

  absl::Status ReadLargeValues() {
    std::string value;
    for (std::span<const LargeValue> rest = large_; !rest.empty(); values_.Clear()) {
      size_t count = 0;
      for (; count < rest.size() && !values_.is_full(); ++count)
        values_.Add(keys_[rest[count].index], rest[count].ref);
      values_.Read();
      for (const auto& [index, ref] : rest.first(count)) {
        if (ReportCached(index, ref)) continue;
        SIFTDB_RETURN_IF_ERROR(ReadLargeValue(context_.state, keys_[index], ref, {},
                                              context_.access, value, values_.RecordOf(ref)));
        Report(index, value);
      }
      rest = rest.subspan(count);
    }
    return absl::OkStatus();
  }

  bool ReportCached(size_t index, const ValueRef& ref) const {
    BlockLease lease;
    const auto value = FindCachedValue(context_.state, keys_[index], ref, context_.access, lease);
    if (!value.has_value()) return false;
    const BlockRef kept = lease.Keep();  // which leaves the hazard slot to whatever `found_` does
    Report(index, *value);
    return true;
  }

  // Each by a lookup of its own, and once however often it is asked for.
  absl::Status MergeKeysWithOperands() {
    std::ranges::sort(with_operands_, {}, [&](size_t index) { return keys_[index]; });
    std::optional<std::string_view> key;
    std::string value;
    for (const size_t index : with_operands_) {
      if (std::exchange(key, keys_[index]) != keys_[index]) {
        Lookup lookup(context_);
        SIFTDB_RETURN_IF_ERROR(
            lookup.Run(*key, KeyProbe::Start(context_.state, *key), /*trace=*/nullptr));
        if (found_ != nullptr) SIFTDB_RETURN_IF_ERROR(lookup.TakeValue(value));
      }
      Report(index, value);
    }
    return absl::OkStatus();
  }

  void Report(size_t index, std::string_view value) const {
    if (found_ != nullptr) return (*found_)(index, value);
    (*present_)[index] = true;
  }

  const FilterFastPath fast_path_;
  const ReadContext& context_;
  const std::span<const std::string_view> keys_;
  const FoundCallback* const found_;
  std::vector<bool>* const present_;
  GetContext get_{context_.state, context_.point};
  BlockBatch blocks_;
  ValueReadAhead values_;
  std::vector<Suspect> suspects_;
  std::vector<size_t> with_operands_;
  std::vector<LargeValue> large_;
};

}  // namespace

absl::Status MultiLookup::FindValues(std::span<const std::string_view> keys,
                                     FoundCallback found) const {
  return Batch(*this, keys, &found, nullptr).Run();
}

absl::StatusOr<std::vector<bool>> MultiLookup::FindKeys(
    std::span<const std::string_view> keys) const {
  std::vector<bool> present(keys.size());
  SIFTDB_RETURN_IF_ERROR(Batch(*this, keys, nullptr, &present).Run());
  return present;
}

}  // namespace siftdb::internal
