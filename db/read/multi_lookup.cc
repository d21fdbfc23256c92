#include "db/read/multi_lookup.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A key that the first of its candidates may hold.
struct Suspect {
  size_t index;
  SiftedKey key;
  size_t block;

  auto place() const { return std::pair(key.candidates.front().table, block); }
};

class Batch {
 public:
  Batch(Sieve sieve, const Reading& reading, std::span<const std::string_view> keys,
        FoundCallback found)
      : sieve_(sieve), reading_(reading), keys_(keys), found_(found) {}

  absl::Status Run() {
    for (size_t first = 0; first < keys_.size(); first += kMaxSiftedKeys) {
      Sift(first, std::min(kMaxSiftedKeys, keys_.size() - first));
    }
    // A suspect that its table lacks comes back for the next one.
    while (!suspects_.empty()) SIFTDB_RETURN_IF_ERROR(ReadBlocks(std::exchange(suspects_, {})));
    for (const size_t index : with_operands_) SIFTDB_RETURN_IF_ERROR(LookUpAlone(index));
    return absl::OkStatus();
  }

 private:
  // Settles all that memory alone can.
  void Sift(size_t first, size_t count) {
    std::array<SiftedKey, kMaxSiftedKeys> sifted;
    const uint32_t maybes =
        reading_.use_filters
            ? sieve_.many(reading_.view, keys_.subspan(first, count), sifted.data())
            : ~uint32_t{0};
    for (size_t i = 0; i < count; ++i) {
      if ((maybes >> i & 1) == 0) [[likely]]
        continue;
      if (!reading_.use_filters) sifted[i] = Locate(reading_.view, keys_[first + i]);
      Start(first + i);
      Conclude(first + i, sifted[i],
               reading_.SearchMemtables(keys_[first + i], sifted[i].hash, resolution_));
    }
  }

  absl::Status ReadBlocks(std::vector<Suspect> suspects) {
    std::ranges::sort(suspects, {}, &Suspect::place);
    BlockLease lease;
    for (size_t i = 0; i < suspects.size(); ++i) {
      const auto& [index, key, block] = suspects[i];
      const Candidate& candidate = key.candidates.front();
      if (i == 0 || suspects[i].place() != suspects[i - 1].place()) {
        SIFTDB_RETURN_IF_ERROR(candidate.table->Fetch(block, reading_.access, lease));
        lease.Own(lease.Keep());  // frees the hazard slot for whatever `found_` does
      }
      Start(index);
      SIFTDB_ASSIGN_OR_RETURN(
          const bool wants_older,
          reading_.SearchBlock(candidate, block, lease, keys_[index], key.hash, resolution_));
      Conclude(index, {key.hash, key.candidates.subspan(1)}, wants_older);
    }
    return absl::OkStatus();
  }

  void Start(size_t index) {
    resolution_.Start(keys_[index],
                      reading_.view.HiddenBelow(keys_[index], reading_.moment.sequence));
  }

  void Conclude(size_t index, SiftedKey rest, bool wants_older) {
    if (resolution_.merging()) return with_operands_.push_back(index);
    if (resolution_.found()) return found_(index, resolution_.value());
    if (!wants_older) return;
    while (!rest.candidates.empty() && reading_.RulesOut(rest.candidates.front(), rest.hash))
      rest.candidates = rest.candidates.subspan(1);
    if (rest.candidates.empty()) return;
    suspects_.push_back({index, rest, rest.candidates.front().table->index().Find(keys_[index])});
  }

  absl::Status LookUpAlone(size_t index) const {
    std::string value;
    {
      Lookup lookup(reading_);
      SIFTDB_RETURN_IF_ERROR(lookup.Run(keys_[index], /*trace=*/nullptr));
      value = lookup.value();
    }
    found_(index, value);
    return absl::OkStatus();
  }

  const Sieve sieve_;
  const Reading& reading_;
  const std::span<const std::string_view> keys_;
  const FoundCallback found_;
  Resolution resolution_{reading_.view, reading_.moment};
  std::vector<Suspect> suspects_;
  std::vector<size_t> with_operands_;  // which may lie in several tables
};

}  // namespace

absl::Status MultiLookup(Sieve sieve, const Reading& reading,
                         std::span<const std::string_view> keys, FoundCallback found) {
  return Batch(sieve, reading, keys, found).Run();
}

}  // namespace siftdb::internal
