#include "db/transaction/retries.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <thread>

#include "util/base/process.h"

namespace siftdb::internal {
namespace {

constexpr int kConflictsBeforePausing = 2;
constexpr int kConflictsBeforeClaiming = 8;
constexpr std::chrono::microseconds kFirstPause{50};

}  // namespace

void Retries::AfterConflict(const ColumnFamilies& families) {
  if (++conflicts_ <= kConflictsBeforePausing) return;
  if (conflicts_ < kConflictsBeforeClaiming) {
    const auto longest = kFirstPause * (1 << (conflicts_ - kConflictsBeforePausing));
    std::this_thread::sleep_for(std::chrono::microseconds(RandomBits() % longest.count()));
  } else {
    const size_t known = contested_.size();
    for (const std::shared_ptr<ColumnFamily>& family : families) {
      if (std::ranges::count(contested_, family) == 0) contested_.push_back(family);
    }
    // Writers that had got past the gate before the claim can still spoil an attempt each.
    const bool is_held = claim_.has_value() && precedence_.IsHeld(*claim_);
    if (!is_held || contested_.size() > known) {
      if (is_held) precedence_.Release(*claim_);
      lease_ = 2 * std::max(lease_, std::chrono::steady_clock::now() - attempt_began_);
      claim_ = precedence_.Claim(contested_, lease_);
    }
  }
  attempt_began_ = std::chrono::steady_clock::now();
}

}  // namespace siftdb::internal
