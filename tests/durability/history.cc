#include "tests/durability/history.h"

#include <utility>

#include "absl/hash/hash.h"

namespace siftdb::test {

void History::Begin(std::vector<Change> write) {
  if (!in_doubt_) in_doubt_ = std::move(write);
}

void History::Acknowledge() {
  contents_ = ContentsIfAcknowledged();
  fingerprints_.push_back(Fingerprint(contents_));
  in_doubt_.reset();
}

testing::AssertionResult History::Allows(const Contents& recovered, Crash crash) const {
  const size_t acknowledged = fingerprints_.size() - 1;
  const size_t promised = crash == Crash::kKill ? acknowledged : durable_writes_;
  const size_t fingerprint = Fingerprint(recovered);
  size_t end = fingerprints_.size();
  while (end > 0 && fingerprints_[end - 1] != fingerprint) --end;

  if (end > promised || (in_doubt_ && recovered == ContentsIfAcknowledged())) {
    return testing::AssertionSuccess();
  }
  if (end == 0) {
    return testing::AssertionFailure()
           << "the " << recovered.size() << " keys are no prefix of the " << acknowledged
           << " acknowledged writes";
  }
  return testing::AssertionFailure() << end - 1 << " writes survive of " << promised << " promised";
}

Contents History::ContentsIfAcknowledged() const {
  Contents contents = contents_;
  for (const auto& [key, value] : in_doubt_.value()) {
    if (value) {
      contents[key] = *value;
    } else {
      contents.erase(key);
    }
  }
  return contents;
}

size_t History::Fingerprint(const Contents& contents) { return absl::HashOf(contents); }

}  // namespace siftdb::test
