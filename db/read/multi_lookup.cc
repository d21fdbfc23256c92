#include "db/read/multi_lookup.h"

#include <algorithm>
#include <array>
#include <vector>

#include "util/status.h"

namespace siftdb::internal {
namespace {

// A key that the first of its candidates may hold.
struct Suspect {
  size_t index;
  KeyHash hash;
  std::span<const Candidate> candidates;
  size_t block;

  auto place() const { return std::pair(candidates.front().table, block); }
};

class Batch {
 public:
  Batch(Sieve sieve, const View& view, std::span<const std::string_view> keys,
        const ReadSettings& settings, FoundCallback found)
      : sieve_(sieve), view_(view), keys_(keys), settings_(settings), found_(found) {}

  absl::Status Run() {
    for (size_t first = 0; first < keys_.size(); first += kMaxSiftedKeys) {
      Sift(first, std::min(kMaxSiftedKeys, keys_.size() - first));
    }
    // A suspect that its table lacks comes back for the next one.
    while (!suspects_.empty()) SIFTDB_RETURN_IF_ERROR(ReadBlocks(std::exchange(suspects_, {})));
    return absl::OkStatus();
  }

 private:
  // Settles all that memory alone can.
  void Sift(size_t first, size_t count) {
    std::array<SiftedKey, kMaxSiftedKeys> sifted;
    const uint32_t maybes = sieve_.many(view_, keys_.subspan(first, count), sifted.data());
    size_t negatives = 0;
    for (size_t i = 0; i < count; ++i) {
      if ((maybes >> i & 1) == 0 && settings_.use_filters) [[likely]] {
        negatives += sifted[i].candidates.size();
      } else if (const auto entry =
                     FindInMemtables(view_, keys_[first + i], sifted[i].hash, settings_.limit)) {
        Report(first + i, *entry);
      } else {
        Pursue(first + i, sifted[i].hash, sifted[i].candidates);
      }
    }
    settings_.access.Count(ReadEvent::kFilterNegative, negatives);
  }

  void Pursue(size_t index, KeyHash hash, std::span<const Candidate> candidates) {
    candidates = SkipRuledOut(candidates, hash, settings_);
    if (candidates.empty()) return;
    suspects_.push_back(
        {index, hash, candidates, candidates.front().table->index().Find(keys_[index])});
  }

  absl::Status ReadBlocks(std::vector<Suspect> suspects) {
    std::ranges::sort(suspects, {}, &Suspect::place);
    BlockLease lease;
    for (size_t i = 0; i < suspects.size(); ++i) {
      const Suspect& suspect = suspects[i];
      const Candidate& candidate = suspect.candidates.front();
      if (i == 0 || suspect.place() != suspects[i - 1].place()) {
        SIFTDB_RETURN_IF_ERROR(candidate.table->Fetch(suspect.block, settings_.access, lease));
        lease.Own(lease.Keep());  // frees the hazard slot for whatever `found_` does
      }
      SIFTDB_ASSIGN_OR_RETURN(const auto entry,
                              FindInBlock(candidate, suspect.block, lease, keys_[suspect.index],
                                          suspect.hash, settings_));
      if (entry.has_value()) {
        Report(suspect.index, *entry);
      } else {
        Pursue(suspect.index, suspect.hash, suspect.candidates.subspan(1));
      }
    }
    return absl::OkStatus();
  }

  void Report(size_t index, const Entry& entry) const {
    if (entry.kind == EntryKind::kValue) found_(index, entry.value);
  }

  const Sieve sieve_;
  const View& view_;
  const std::span<const std::string_view> keys_;
  const ReadSettings settings_;
  const FoundCallback found_;
  std::vector<Suspect> suspects_;
};

}  // namespace

absl::Status MultiLookup(Sieve sieve, const View& view, std::span<const std::string_view> keys,
                         const ReadSettings& settings, FoundCallback found) {
  return Batch(sieve, view, keys, settings, found).Run();
}

}  // namespace siftdb::internal
