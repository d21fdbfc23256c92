#include "db/read/filter_fast_path.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "tests/db/version/version_fixture.h"

namespace siftdb::test {
namespace {

using namespace internal;

using SieveTest = VersionFixture;

TEST_F(SieveTest, PassesWhatAnyFilterPassesAndLittleElse) {
  // Of every eight keys, one is in a memtable and three are in tables, whose filters take one,
  // two and three lines a key. A last table has no filter.
  constexpr uint64_t kKeys = 100 * kMaxProbedKeys;
  std::array<EntryModel, 8> parts;
  for (uint64_t i = 0; i < kKeys; ++i) parts[i % 8][NumberedKey(i)] = {{i + 1, ""}};
  const auto memtable = std::make_shared<Memtable>(1 << 20);
  AddEntries(parts[0], *memtable);
  ColumnFamily tree({.name = "",
             .settings = {},
             .version = std::make_shared<Version>(
                 Levels{{{MakeTable(parts[1], 5), MakeTable(parts[2], 10), MakeTable(parts[3], 20),
                          MakeTable(EvenKeys(10, 1), 0)}}}),
             .memtable = memtable},
            store_->ledger());
  tree.SealActiveMemtable();
  const ReadState& view = *tree.view();

  for (const ProbeKind kind : {ProbeKind::kPortable, FastestProbeKind()}) {
    const FilterFastPath sieve = FilterFastPath::For(kind);

    size_t absent_passed = 0;
    for (uint64_t first = 0; first < kKeys; first += kMaxProbedKeys) {
      std::array<std::string, kMaxProbedKeys> keys;
      for (size_t i = 0; i < keys.size(); ++i) keys[i] = NumberedKey(first + i);
      std::array<LocatedKey, kMaxProbedKeys> together;
      const uint32_t passed_together = sieve.many(
          view, std::vector<std::string_view>(keys.begin(), keys.end()), together.data());

      for (size_t i = 0; i < keys.size(); ++i) {
        SCOPED_TRACE(keys[i]);
        const bool passed = sieve.one(tree, keys[i]);
        if (passed && (first + i) % 8 > 3) ++absent_passed;
        if (!memtable->MayContain(HashKey(keys[i])) && !view.version->MayContain(keys[i])) continue;
        ASSERT_TRUE(passed && (passed_together >> i & 1) == 1);
        ASSERT_EQ(together[i].hash, HashKey(keys[i]));
        ASSERT_EQ(together[i].candidates.data(),
                  view.version->locator().Candidates(keys[i]).data());
      }
    }
    EXPECT_LT(absent_passed, kKeys / 10) << Name(kind);
  }
}

}  // namespace
}  // namespace siftdb::test
