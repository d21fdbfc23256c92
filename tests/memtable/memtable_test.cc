#include "memtable/memtable.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "tests/memtable/entry_model.h"

namespace siftdb::test {
namespace {

using namespace internal;

constexpr size_t kExpectedBytes = 1 << 20;

class AnyMemtableCursor final : public AnyCursor {
 public:
  explicit AnyMemtableCursor(const Memtable& memtable) : cursor_(memtable) {}

  void Seek(std::string_view key) override { cursor_.Seek(key); }
  void SeekBefore(std::optional<std::string_view> key) override { cursor_.SeekBefore(key); }
  void Step(Direction direction) override {
    direction == Direction::kForward ? cursor_.Next() : cursor_.Prev();
  }

  std::optional<EntryModel::value_type> Current() const override {
    if (!cursor_.valid()) return std::nullopt;
    Entries entries;
    cursor_.entries().ForEachEntry([&](const Entry& entry) {
      entries.push_back(Own(entry));
      return true;
    });
    return {{std::string(cursor_.key()), entries}};
  }

 private:
  MemtableIterator cursor_;
};

std::optional<Entry> NewestUpTo(const Memtable& memtable, std::string_view key, Sequence limit) {
  std::optional<Entry> newest;
  memtable.Find(key).ForEachEntry(
      [&](const Entry& entry) {
        newest = entry;
        return false;
      },
      limit);
  return newest;
}

void ExpectHolds(const EntryModel& model, ModelGenerator& random) {
  Memtable memtable(kExpectedBytes);
  AddEntries(model, memtable);
  ASSERT_EQ(memtable.key_count(), model.size());
  EXPECT_EQ(memtable.range().smallest, model.begin()->first);
  EXPECT_EQ(memtable.range().largest, model.rbegin()->first);

  for (const auto& [key, entries] : model) {
    ASSERT_TRUE(memtable.MayContain(HashKey(key))) << testing::PrintToString(key);
    // Each entry is found just under the one before it, and at its own number.
    Sequence limit = kMaxSequence;
    for (const OwnedEntry& entry : entries) {
      ASSERT_TRUE(NewestUpTo(memtable, key, limit) == entry.view() &&
                  NewestUpTo(memtable, key, Sequence{entry.sequence}) == entry.view())
          << testing::PrintToString(key) << ' ' << entry;
      limit = Sequence{entry.sequence - 1};
    }
    ASSERT_FALSE(NewestUpTo(memtable, key, limit).has_value());
    const std::string near = random.KeyNear(key);
    ASSERT_EQ(NewestUpTo(memtable, near, kMaxSequence).has_value(), model.contains(near));
  }
  AnyMemtableCursor cursor(memtable);
  EXPECT_TRUE(WalksLike(cursor, model, random));
}

TEST(Memtable, FindsEveryVersionOfAKeyThatIsOverwrittenOften) {
  constexpr uint64_t kWrites = 40'000;  // for far links of a dozen lengths
  Memtable memtable(kExpectedBytes);
  for (uint64_t i = 1; i <= kWrites; ++i) memtable.Add("key", {Sequence{i}, EntryKind::kValue, ""});
  for (uint64_t i = 0; i <= kWrites; ++i) {
    ASSERT_EQ(NewestUpTo(memtable, "key", Sequence{i}).value_or(Entry{}).sequence, Sequence{i});
  }
}

// The order of arrival decides where nodes split, and when a shared prefix must be cut back.
void ExpectHoldsInAnyOrder(const std::function<std::string(uint64_t)>& key_of) {
  std::set<std::string> distinct;
  for (uint64_t number = 0; number < 4000; ++number) distinct.insert(key_of(number));
  const std::vector<std::string> keys(distinct.begin(), distinct.end());
  std::vector<size_t> shuffled(keys.size());
  std::iota(shuffled.begin(), shuffled.end(), 0);
  std::ranges::shuffle(shuffled, std::mt19937_64(1));

  const size_t size = keys.size();
  const std::pair<std::string_view, std::function<size_t(size_t)>> arrivals[] = {
      {"ascending", [&](size_t rank) { return rank; }},
      // Appends take a path of their own, which must survive being left and entered again.
      {"mostly ascending", [&](size_t rank) { return 2 * rank + (rank % 37 == 0 ? 101 : 0); }},
      {"descending", [&](size_t rank) { return size - rank; }},
      {"outwards",
       [&](size_t rank) {
         return rank < size / 2 ? 2 * (size / 2 - rank) : 2 * (rank - size / 2) + 1;
       }},
      {"shuffled", [&](size_t rank) { return shuffled[rank]; }}};
  for (const auto& [name, arrival] : arrivals) {
    SCOPED_TRACE(name);
    EntryModel model;
    for (size_t rank = 0; rank < size; ++rank) model[keys[rank]] = {{arrival(rank) + 1, "value"}};
    ModelGenerator random(1);
    ExpectHolds(model, random);
  }
}

TEST(Memtable, StartsEmpty) {
  const Memtable memtable(kExpectedBytes);
  EXPECT_TRUE(memtable.empty());
  EXPECT_FALSE(memtable.MayContain(HashKey("")));
  EXPECT_FALSE(NewestUpTo(memtable, "", kMaxSequence).has_value());
  AnyMemtableCursor cursor(memtable);
  ModelGenerator random(1);
  EXPECT_TRUE(WalksLike(cursor, {}, random));
}

TEST(Memtable, MatchesAMapUnderRandomWrites) {
  for (uint64_t seed = 0; seed < 14; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    ModelGenerator random(seed);
    ExpectHolds(RandomEntries(random, uint64_t{1} << seed), random);
  }
}

TEST(Memtable, HoldsKeysWithALongSharedPrefix) {
  ExpectHoldsInAnyOrder([](uint64_t n) { return std::string(200, 'p') + NumberedKey(7 * n); });
}

TEST(Memtable, HoldsSeveralFamiliesOfPrefixes) {
  ExpectHoldsInAnyOrder([](uint64_t n) {
    return std::string(5 * (n % 7), static_cast<char>('a' + n % 3)) + NumberedKey(n);
  });
}

TEST(Memtable, HoldsKeysThatArePrefixesOfEachOther) {
  ExpectHoldsInAnyOrder([](uint64_t n) {
    return std::string(n / 100, n % 2 == 0 ? '\0' : '\xff') +
           std::string(n % 100 / 2, n % 2 == 0 ? '\xff' : '\0');
  });
}

TEST(Memtable, CountsItsMemoryAndFiltersMostAbsentKeys) {
  Memtable memtable(kExpectedBytes);
  constexpr uint64_t kKeys = 6000;
  AddEntries(EvenKeys(kKeys, 100), memtable);
  EXPECT_EQ(memtable.last_sequence(), Sequence{kKeys});
  EXPECT_GT(memtable.used_bytes(), kKeys * (100 + NumberedKey(0).size()));
  EXPECT_GT(memtable.memory_bytes(), memtable.used_bytes());
  size_t passed = 0;
  for (uint64_t i = 0; i < kKeys; ++i) {
    if (memtable.MayContain(HashKey(NumberedKey(2 * i + 1)))) ++passed;
  }
  EXPECT_LT(passed, kKeys / 20);
}

TEST(Memtable, TakesMemoryAsItFillsAndItsFilterForgetsNoKey) {
  Memtable memtable(size_t{64} << 20);
  constexpr uint64_t kKeys = 30'000;
  for (uint64_t i = 0; i < kKeys; ++i) {
    memtable.Add(NumberedKey(i), {Sequence{i + 1}, EntryKind::kValue, std::string(100, 'v')});
    ASSERT_LT(memtable.memory_bytes(), 4096 + 3 * memtable.used_bytes());
  }
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_TRUE(memtable.MayContain(HashKey(NumberedKey(i))));
}

TEST(Memtable, FindsTheNearestKeyWrittenAfterASequence) {
  constexpr uint64_t kKeys = 60'000;
  ModelGenerator random(1);
  Memtable memtable(kExpectedBytes);
  std::vector<uint64_t> written_at(kKeys);
  for (uint64_t sequence = 1; sequence <= 2 * kKeys; ++sequence) {
    const uint64_t number = random.Below(kKeys);
    memtable.Add(NumberedKey(number), {Sequence{sequence}, EntryKind::kValue, {}});
    written_at[number] = sequence;
    if (!random.OneIn(50)) continue;

    const uint64_t since = sequence - random.Below(std::min<uint64_t>(sequence, 100));
    const uint64_t begin = random.Below(kKeys);
    const uint64_t end = begin + random.Below(std::min<uint64_t>(kKeys - begin, 5000) + 1);
    std::optional<std::string> first;
    std::optional<std::string> last;
    for (uint64_t i = begin; i < end; ++i) {
      if (written_at[i] <= since) continue;
      last = NumberedKey(i);
      if (!first.has_value()) first = last;
    }
    const auto search = [&](Direction direction) {
      return memtable.FirstWrittenAfter(Sequence{since}, {NumberedKey(begin), NumberedKey(end)},
                                        direction);
    };
    ASSERT_EQ(search(Direction::kForward), first);
    ASSERT_EQ(search(Direction::kBackward), last);
  }
}

TEST(MemtableIterator, MissesNoEarlierKeyWhileLeavesSplitAroundIt) {
  constexpr uint64_t kKeys = 100;
  constexpr uint64_t kGap = 1000;
  for (const bool forward : {true, false}) {
    Memtable memtable(kExpectedBytes);
    const auto add = [&](uint64_t number) {
      memtable.Add(NumberedKey(number), {memtable.last_sequence() + 1, EntryKind::kValue, {}});
    };
    for (uint64_t i = 1; i <= kKeys; ++i) add(i * kGap);

    MemtableIterator cursor(memtable);
    forward ? cursor.Seek("") : cursor.SeekBefore(std::nullopt);
    uint64_t met = 0;
    for (; cursor.valid(); forward ? cursor.Next() : cursor.Prev()) {
      if (!cursor.key().ends_with("000")) continue;
      const uint64_t number = kGap * (forward ? met + 1 : kKeys - met);
      ASSERT_EQ(cursor.key(), NumberedKey(number));
      ++met;
      for (uint64_t step = 1; step < 40; ++step) {
        add(number - step);
        add(number + step);
      }
    }
    EXPECT_EQ(met, kKeys);
  }
}

// Write `i` stores `keys[i]` under itself. Readers look at the latest, where the splits are.
void ReadBesideTheWriter(const Memtable& memtable, const std::vector<std::string>& keys,
                         const std::atomic<size_t>& written, uint64_t seed) {
  ModelGenerator random(seed);
  for (size_t count = 0; count < keys.size();) {
    count = written;
    const size_t index = count - 1 - random.Below(std::min<size_t>(count, 50));
    const std::string& key = keys[index];
    const std::optional<Entry> entry = NewestUpTo(memtable, key, kMaxSequence);
    ASSERT_TRUE(memtable.MayContain(HashKey(key)) && entry.has_value() && entry->value == key)
        << "seed " << seed;

    // The entry may be of a write that is still under way, which need not count yet.
    for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
      ASSERT_EQ(memtable.FirstWrittenAfter(Sequence{index}, {key, KeyAfter(key)}, direction), key);
    }

    // Walking away from a key and back must meet it again, and only keys in order on the way.
    MemtableIterator cursor(memtable);
    cursor.Seek(key);
    ASSERT_TRUE(cursor.valid() && cursor.key() == key) << "seed " << seed;
    std::string_view last = key;
    for (int step = 0; step < 40 && (cursor.Next(), cursor.valid()); ++step) {
      ASSERT_LT(last, cursor.key()) << "seed " << seed;
      last = cursor.key();
    }
    for (cursor.SeekBefore(last); last != key; cursor.Prev()) {
      ASSERT_TRUE(cursor.valid() && key <= cursor.key() && cursor.key() < last) << "seed " << seed;
      last = cursor.key();
    }
  }
}

TEST(Memtable, ReadersSeeEveryEarlierWriteThroughSplits) {
  ModelGenerator random(1);
  std::vector<std::string> keys(40'000);
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] = random.OneIn(2) ? random.Key() : NumberedKey(i);

  Memtable memtable(kExpectedBytes);
  std::atomic<size_t> written = 0;
  std::vector<std::jthread> readers;
  for (const std::string& key : keys) {
    memtable.Add(key, {memtable.last_sequence() + 1, EntryKind::kValue, key});
    if (++written > 2) continue;
    readers.emplace_back(
        [&, seed = readers.size()] { ReadBesideTheWriter(memtable, keys, written, seed); });
  }
}

// Descending keys shift the whole first leaf on every write, under a reader that never leaves it.
TEST(Memtable, ALookupIsNotMisledByAShiftingLeaf) {
  std::vector<std::string> keys(60'000);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = NumberedKey(keys.size() - i);

  Memtable memtable(kExpectedBytes);
  std::atomic<size_t> written = 0;
  const std::jthread writer([&] {
    for (const std::string& key : keys) {
      memtable.Add(key, {memtable.last_sequence() + 1, EntryKind::kValue, key});
      ++written;
    }
  });
  for (size_t count = 0; count < keys.size(); count = written) {
    if (count == 0) continue;
    const std::optional<Entry> entry = NewestUpTo(memtable, keys[count - 1], kMaxSequence);
    ASSERT_TRUE(entry.has_value() && entry->value == keys[count - 1]) << count;
  }
}

}  // namespace
}  // namespace siftdb::test
