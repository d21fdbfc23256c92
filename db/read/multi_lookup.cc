#include "db/read/multi_lookup.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "db/format/key_errors.h"
#include "db/read/get_context.h"
#include "db/version/run.h"
#include "db/version/table_locator.h"
#include "db/version/version.h"
#include "util/base/hash.h"
#include "util/base/status.h"
#include "util/cache/block.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

struct PendingKey {
  size_t index;
  KeyHash hash;
  Candidates rest;
};

// A key that a candidate's filter has let through.
struct Suspect {
  PendingKey key;
  const Candidate* candidate;
  size_t block;

  auto place() const { return std::pair(candidate->table, block); }
};

class Batch {
 public:
  Batch(FilterFastPath fast_path, const ReadContext& context,
        std::span<const std::string_view> keys, FoundCallback found)
      : fast_path_(fast_path), context_(context), keys_(keys), found_(found) {}

  absl::Status Run() {
    for (size_t first = 0; first < keys_.size(); first += kMaxProbedKeys) {
      ProbeKey(first, std::min(kMaxProbedKeys, keys_.size() - first));
    }
    // A suspect that its table lacks comes back for the next one.
    while (!suspects_.empty()) SIFTDB_RETURN_IF_ERROR(ReadBlocks(std::exchange(suspects_, {})));
    for (const size_t index : with_operands_) SIFTDB_RETURN_IF_ERROR(LookUpAlone(index));
    return absl::OkStatus();
  }

 private:
  // Settles all that memory alone can.
  void ProbeKey(size_t first, size_t count) {
    const uint32_t maybes = context_.use_filters
                                ? fast_path_.many(context_.state, keys_.subspan(first, count))
                                : ~uint32_t{0};
    for (size_t i = 0; i < count; ++i) {
      if ((maybes >> i & 1) == 0) [[likely]]
        continue;
      const std::string_view key = keys_[first + i];
      const PendingKey pending{first + i, HashKey(key), context_.state.version->Locate(key)};
      Start(first + i);
      Conclude(pending, context_.SearchMemtables(key, pending.hash, get_));
    }
  }

  absl::Status ReadBlocks(std::vector<Suspect> suspects) {
    std::ranges::sort(suspects, {}, &Suspect::place);
    BlockLease lease;
    absl::Status read;
    for (size_t i = 0; i < suspects.size(); ++i) {
      const auto& [key, candidate, block] = suspects[i];
      if (i == 0 || suspects[i].place() != suspects[i - 1].place()) {
        read = candidate->table->Fetch(block, context_.access, lease);
        if (read.ok()) lease.Own(lease.Keep());  // frees the hazard slot for whatever `found_` does
      }
      const std::string_view wanted = keys_[key.index];
      const Sequence tombstone = Start(key.index);
      const absl::StatusOr<bool> wants_older =
          read.ok() ? context_.SearchBlock(*candidate, block, lease, wanted, key.hash, get_) : read;
      if (wants_older.ok()) {
        Conclude(key, *wants_older);
      } else if (!IsExcused(wants_older.status(), *candidate, tombstone)) {
        return AboutKey(wants_older.status(), wanted, *context_.state.family_name);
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

  void Conclude(PendingKey key, bool wants_older) {
    if (get_.merging() || !get_.is_loaded()) return with_operands_.push_back(key.index);
    if (get_.found()) return found_(key.index, get_.value());
    if (!wants_older) return;
    while (const Candidate* candidate = key.rest.Next()) {
      if (context_.RulesOut(*candidate, key.hash)) continue;
      return suspects_.push_back(
          {key, candidate, candidate->table->index().Find(keys_[key.index])});
    }
  }

  absl::Status LookUpAlone(size_t index) const {
    std::string value;
    {
      Lookup lookup(context_);
      SIFTDB_RETURN_IF_ERROR(lookup.Run(keys_[index], /*trace=*/nullptr));
      SIFTDB_RETURN_IF_ERROR(lookup.TakeValue(value));
    }
    found_(index, value);
    return absl::OkStatus();
  }

  const FilterFastPath fast_path_;
  const ReadContext& context_;
  const std::span<const std::string_view> keys_;
  const FoundCallback found_;
  GetContext get_{context_.state, context_.point};
  std::vector<Suspect> suspects_;
  std::vector<size_t> with_operands_;  // which may lie in several tables
};

}  // namespace

absl::Status MultiLookup(FilterFastPath fast_path, const ReadContext& context,
                         std::span<const std::string_view> keys, FoundCallback found) {
  return Batch(fast_path, context, keys, found).Run();
}

}  // namespace siftdb::internal
