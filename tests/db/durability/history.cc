#include "tests/db/durability/history.h"

#include <algorithm>
#include <utility>

namespace siftdb::test {
namespace {

Contents After(const Write& write, Contents contents) {
  const bool expired = TestClock().WallNow() >= write.deadline;
  for (const auto& [kind, family, key, value] : write.changes) {
    const std::string name = FullKey(family, key);
    switch (kind) {
      case Change::Kind::kPut:
        contents[name] = value;
        break;
      case Change::Kind::kMerge:
        contents[name] += value;
        break;
      case Change::Kind::kDelete:
        contents.erase(name);
        break;
      case Change::Kind::kDeleteRange:
        contents.erase(contents.lower_bound(name), contents.lower_bound(FullKey(family, value)));
        break;
      case Change::Kind::kCreateFamily:
        contents[name];
        break;
      case Change::Kind::kDropFamily:
        std::erase_if(contents, [&](const auto& entry) { return entry.first.starts_with(name); });
        break;
    }
    if (expired) contents.erase(name);
  }
  return contents;
}

// Whether `recovered` is `state`, except that each may lack those keys of the other that are
// `optional`.
bool Matches(const Contents& recovered, const Contents& state,
             const std::set<std::string>& optional) {
  const auto is_in = [&](const Contents& other) {
    return [&](const Contents::value_type& entry) {
      const auto found = other.find(entry.first);
      return found == other.end() ? optional.contains(entry.first) : *found == entry;
    };
  };
  return std::ranges::all_of(recovered, is_in(state)) &&
         std::ranges::all_of(state, is_in(recovered));
}

}  // namespace

void History::Begin(Write write) {
  if (writes_.size() > acknowledged_) return;
  if (write.skip_log) {
    for (const Change& change : write.changes) {
      unsaved_keys_.insert(FullKey(change.family, change.key));
    }
  }
  states_.push_back(After(write, states_.back()));
  writes_.push_back(std::move(write));
}

void History::Withdraw() {
  writes_.resize(acknowledged_);
  states_.resize(acknowledged_ + 1);
}

void History::MarkSaved() {
  MarkSynced();
  unsaved_keys_.clear();
}

void History::Settle(const Contents& shown) {
  if (Matches(shown, contents(), unsaved_keys_)) Withdraw();
  Acknowledge();
  Write loss;
  for (const std::string& key : unsaved_keys_) {
    if (!shown.contains(key)) loss.changes.push_back({Change::Kind::kDelete, "", key});
  }
  if (loss.changes.empty()) return;
  Begin(std::move(loss));
  Acknowledge();
}

void History::Expire() {
  for (size_t i = 0; i < writes_.size(); ++i) states_[i + 1] = After(writes_[i], states_[i]);
}

void History::BeginCheckpoint(std::filesystem::path path) {
  checkpoints_.push_back({std::move(path), acknowledged_});
}

testing::AssertionResult History::Allows(const Contents& recovered, size_t acknowledged,
                                         size_t promised) const {
  for (size_t count = writes_.size(); !Matches(recovered, states_[count], unsaved_keys_); --count) {
    if (count == promised) {
      return testing::AssertionFailure()
             << "the " << recovered.size() << " keys are no prefix of the " << acknowledged
             << " acknowledged writes that has the " << promised << " promised; against all, "
             << Holds(recovered, contents()).message();
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace siftdb::test
