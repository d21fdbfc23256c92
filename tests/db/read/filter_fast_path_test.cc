#include "db/read/filter_fast_path.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "tests/db/version/version_fixture.h"

namespace siftdb::test {
namespace {

using namespace internal;

// Where a key stopped: at a memtable, at a table, or nowhere.
struct Stop {
  bool passed = false;
  const Table* table = nullptr;

  bool operator==(const Stop&) const = default;
};

using Negatives = std::array<uint64_t, kLevelCount>;

class FilterFastPathTest : public VersionFixture {
 protected:
  void AddRun(std::vector<TableRef> tables) {
    const RunId id{static_cast<int>(runs_.size()) + 1};
    runs_.push_back(VersionOf(std::move(tables), id)->runs().front());
  }

  // Both calls, of both kinds, must stop and count just as asking the filters one by one does.
  void ExpectPlainAnswers(uint64_t key_count) {
    ColumnFamily family({.name = "",
                         .settings = {},
                         .version = std::make_shared<Version>(runs_),
                         .memtable = memtable_},
                        cache_->ledger());
    family.SwitchMemtable();
    const ReadState& state = *family.state();
    std::vector<std::string> keys;
    std::vector<Stop> wanted;
    Negatives negatives = {};
    for (uint64_t i = 0; i < key_count; ++i)
      wanted.push_back(AskOneByOne(state, keys.emplace_back(NumberedKey(i)), negatives));
    const auto ruled_out = static_cast<uint64_t>(std::ranges::count(wanted, Stop{}));
    EXPECT_GT(ruled_out, key_count / 4);
    EXPECT_LT(ruled_out, key_count * 3 / 4);

    uint64_t rounds = 0;
    const std::vector<std::string_view> views(keys.begin(), keys.end());
    for (const ProbeKind kind : {ProbeKind::kPortable, FastestProbeKind()}) {
      SCOPED_TRACE(Name(kind));
      EXPECT_TRUE(AskEach(FilterFastPath::For(kind).one, family, views) == wanted);
      EXPECT_TRUE(AskEach(FilterFastPath::For(kind).one_to_write, family, views) == wanted);
      EXPECT_TRUE(AskTogether(FilterFastPath::For(kind), state, views) == wanted);
      rounds += 3;
      for (size_t level = 0; level < negatives.size(); ++level) {
        EXPECT_EQ(state.counts->filter_answers.Sum().of(FilterAnswer::kNegative, level),
                  rounds * negatives[level]);
      }
    }
  }

  const std::shared_ptr<Memtable> memtable_ = std::make_shared<Memtable>(1 << 20);
  SortedRuns runs_;

 private:
  Stop AskOneByOne(const ReadState& state, std::string_view key, Negatives& negatives) const {
    if (memtable_->MayContain(HashKey(key))) return {true};
    for (Candidates rest = state.version->Locate(key); const Candidate* next = rest.Next();) {
      if (next->MayContain(HashKey(key))) return {true, next->table};
      ++negatives[next->level];
    }
    return {};
  }

  static Stop StopOf(KeyProbe probe, std::string_view key) {
    EXPECT_EQ(probe.hash, HashKey(key));
    return {true, probe.next_has_passed ? probe.rest.Next()->table : nullptr};
  }

  static std::vector<Stop> AskEach(FilterFastPath::One ask, const ColumnFamily& family,
                                   std::span<const std::string_view> keys) {
    std::vector<Stop> stops;
    for (const std::string_view key : keys) {
      Stop& stop = stops.emplace_back();
      ask(family, key, [&](ReadStateGuard&, const KeyProbe* probe) { stop = StopOf(*probe, key); });
    }
    return stops;
  }

  static std::vector<Stop> AskTogether(FilterFastPath fast_path, const ReadState& state,
                                       std::span<const std::string_view> keys) {
    std::vector<Stop> stops;
    while (stops.size() < keys.size()) {
      const auto some =
          keys.subspan(stops.size(), std::min(kMaxProbedKeys, keys.size() - stops.size()));
      std::array<KeyProbe, kMaxProbedKeys> probes;
      const uint32_t passed = fast_path.many(state, some, probes);
      for (size_t i = 0; i < some.size(); ++i)
        stops.push_back((passed >> i & 1) == 1 ? StopOf(probes[i], some[i]) : Stop{});
    }
    return stops;
  }
};

// Bloom filters of these sizes take one, two and three lines a key.
TEST_F(FilterFastPathTest, AsksBloomFiltersAndTakesNoFilterForMaybe) {
  constexpr uint64_t kKeys = 100 * kMaxProbedKeys + 5;
  std::array<EntryModel, 8> parts;
  for (uint64_t i = 0; i < kKeys; ++i) parts[i % 8][NumberedKey(i)] = {{i + 1, ""}};
  AddEntries(parts[0], *memtable_);
  for (const TableRef& table : {MakeTable(parts[1], 5), MakeTable(parts[2], 10),
                                MakeTable(parts[3], 20), MakeTable(EvenKeys(10, 1), 0)})
    AddRun({table});
  ExpectPlainAnswers(kKeys);
}

TEST_F(FilterFastPathTest, AsksFiltersOfEveryDesign) {
  constexpr uint64_t kKeys = 150'000;
  constexpr std::array kDesigns = {FilterDesign::kFuse, FilterDesign::kRibbon, FilterDesign::kFuse};
  for (uint64_t part = 0; part < kDesigns.size(); ++part) {
    EntryModel entries;
    for (uint64_t i = part; i < kKeys; i += 6) entries[NumberedKey(i)] = {{i + 1, ""}};
    const TableRef table = MakeTable(entries, 13, kDesigns[part]);
    ASSERT_EQ(table->handle()->filters()->keys->design(), kDesigns[part]);
    AddRun({table});
  }
  ExpectPlainAnswers(kKeys);
}

TEST_F(FilterFastPathTest, GoesOnIntoRunsThatAreLocatedApart) {
  constexpr uint64_t kKeys = 300 * 32;
  for (uint64_t part = 0; part < 3; ++part) {
    const uint64_t width = part == 0 ? kKeys : 32;
    std::vector<TableRef> tables;
    for (uint64_t first = 0; first < kKeys; first += width) {
      EntryModel entries;
      for (uint64_t i = first + part; i < first + width; i += 8)
        entries[NumberedKey(i)] = {{i + 1, ""}};
      tables.push_back(MakeTable(entries, 5));
    }
    AddRun(std::move(tables));
  }
  ASSERT_EQ(Version(runs_).large_runs().size(), 2);
  ExpectPlainAnswers(kKeys);
}

}  // namespace
}  // namespace siftdb::test
