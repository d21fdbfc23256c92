#include "tests/memtable/entry_model.h"

#include <iterator>
#include <utility>

namespace siftdb::test {
namespace {

using internal::Direction;

// A cursor and an iterator of the model, moved together. The model's end stands for "not valid".
class Lockstep {
 public:
  Lockstep(AnyCursor& cursor, const EntryModel& model) : cursor_(cursor), model_(model) {}

  void Seek(const std::string& key) {
    cursor_.Seek(key);
    Expect("Seek", model_.lower_bound(key));
  }

  void SeekBefore(const std::optional<std::string>& key) {
    cursor_.SeekBefore(key);
    Expect("SeekBefore", Before(key.has_value() ? model_.lower_bound(*key) : model_.end()));
  }

  // Stops early at either end.
  void Walk(Direction direction, size_t steps) {
    for (; steps > 0 && result_ && place_ != model_.end(); --steps) {
      cursor_.Step(direction);
      direction == Direction::kForward ? Expect("a step forward", std::next(place_))
                                       : Expect("a step back", Before(place_));
    }
  }

  const testing::AssertionResult& result() const { return result_; }

 private:
  using Place = EntryModel::const_iterator;

  Place Before(Place place) const { return place == model_.begin() ? model_.end() : --place; }

  void Expect(std::string_view move, Place place) {
    place_ = place;
    const auto wanted = place == model_.end() ? std::nullopt : std::optional(*place);
    const auto found = cursor_.Current();
    if (!result_ || found == wanted) return;
    result_ = testing::AssertionFailure() << move << " led to " << testing::PrintToString(found)
                                          << ", not " << testing::PrintToString(wanted);
  }

  AnyCursor& cursor_;
  const EntryModel& model_;
  Place place_;
  testing::AssertionResult result_ = testing::AssertionSuccess();
};

}  // namespace

internal::Entry OwnedEntry::view() const {
  if (!value.has_value()) return {internal::Sequence{sequence}, internal::EntryKind::kDeletion, {}};
  return {internal::Sequence{sequence}, internal::EntryKind::kValue, *value};
}

OwnedEntry Own(const internal::Entry& entry) {
  if (entry.kind == internal::EntryKind::kDeletion) return {Raw(entry.sequence), std::nullopt};
  return {Raw(entry.sequence), std::string(entry.value)};
}

std::ostream& operator<<(std::ostream& out, const OwnedEntry& entry) {
  return out << '#' << entry.sequence << ' ' << testing::PrintToString(entry.value);
}

EntryModel RandomEntries(ModelGenerator& random, uint64_t write_count) {
  EntryModel model;
  std::vector<Entries*> written;
  for (uint64_t sequence = write_count; sequence > 0; --sequence) {
    const bool again = !written.empty() && random.OneIn(4);
    written.push_back(again ? written[random.Below(written.size())] : &model[random.Key()]);
    written.back()->push_back(
        {sequence, random.OneIn(5) ? std::nullopt : std::optional(random.Value())});
  }
  return model;
}

EntryModel EvenKeys(uint64_t key_count, size_t value_bytes) {
  EntryModel model;
  for (uint64_t i = 0; i < key_count; ++i) {
    model[NumberedKey(2 * i)] = {
        {i + 1, std::string(value_bytes, static_cast<char>('a' + i % 26))}};
  }
  return model;
}

void AddEntries(const EntryModel& model, internal::Memtable& memtable) {
  std::map<uint64_t, std::pair<std::string_view, internal::Entry>> writes;
  for (const auto& [key, entries] : model) {
    for (const OwnedEntry& entry : entries) writes[entry.sequence] = {key, entry.view()};
  }
  for (const auto& [sequence, write] : writes) memtable.Add(write.first, write.second);
}

testing::AssertionResult WalksLike(AnyCursor& cursor, const EntryModel& model,
                                   ModelGenerator& random) {
  Lockstep both(cursor, model);
  both.Seek("");
  both.Walk(Direction::kForward, model.size());
  both.SeekBefore(std::nullopt);
  both.Walk(Direction::kBackward, model.size());

  std::vector<std::string> targets = {"", std::string(9, '\xff')};
  for (const auto& [key, entries] : model) {
    if (!random.OneIn(model.size() / 100 + 1)) continue;
    targets.insert(targets.end(), {key, random.KeyNear(key), random.Key()});
  }
  for (const std::string& target : targets) {
    random.OneIn(2) ? both.Seek(target) : both.SeekBefore(target);
    for (int turn = 0; turn < 3; ++turn) {
      const Direction direction = random.OneIn(2) ? Direction::kForward : Direction::kBackward;
      both.Walk(direction, random.Below(random.OneIn(10) ? 100 : 4));
    }
  }
  return both.result();
}

}  // namespace siftdb::test
