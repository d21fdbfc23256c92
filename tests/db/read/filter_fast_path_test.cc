#include "db/read/filter_fast_path.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "tests/db/version/version_fixture.h"

namespace siftdb::test {
namespace {

using namespace internal;

using FilterFastPathTest = VersionFixture;

TEST_F(FilterFastPathTest, PassesWhatAnyFilterPassesAndLittleElse) {
  // Of every eight keys, one is in a memtable and three are in tables, whose filters take one,
  // two and three lines a key. A last table has no filter.
  constexpr uint64_t kKeys = 100 * kMaxProbedKeys;
  std::array<EntryModel, 8> parts;
  for (uint64_t i = 0; i < kKeys; ++i) parts[i % 8][NumberedKey(i)] = {{i + 1, ""}};
  const auto memtable = std::make_shared<Memtable>(1 << 20);
  AddEntries(parts[0], *memtable);
  SortedRuns runs;
  for (const TableRef& table : {MakeTable(parts[1], 5), MakeTable(parts[2], 10),
                                MakeTable(parts[3], 20), MakeTable(EvenKeys(10, 1), 0)})
    runs.push_back(VersionOf({table}, {static_cast<int>(runs.size()) + 1})->runs().front());
  ColumnFamily family({.name = "",
                       .settings = {},
                       .version = std::make_shared<Version>(runs),
                       .memtable = memtable},
                      cache_->ledger());
  family.SwitchMemtable();
  const ReadState& state = *family.state();

  for (const ProbeKind kind : {ProbeKind::kPortable, FastestProbeKind()}) {
    const FilterFastPath fast_path = FilterFastPath::For(kind);

    size_t absent_passed = 0;
    for (uint64_t first = 0; first < kKeys; first += kMaxProbedKeys) {
      std::array<std::string, kMaxProbedKeys> keys;
      for (size_t i = 0; i < keys.size(); ++i) keys[i] = NumberedKey(first + i);
      const uint32_t passed_together =
          fast_path.many(state, std::vector<std::string_view>(keys.begin(), keys.end()));

      for (size_t i = 0; i < keys.size(); ++i) {
        SCOPED_TRACE(keys[i]);
        const bool passed = fast_path.one(family, keys[i]);
        if (passed && (first + i) % 8 > 3) ++absent_passed;
        if (!memtable->MayContain(HashKey(keys[i])) && !state.version->MayContain(keys[i]))
          continue;
        ASSERT_TRUE(passed && (passed_together >> i & 1) == 1);
      }
    }
    EXPECT_LT(absent_passed, kKeys / 10) << Name(kind);
  }
}

}  // namespace
}  // namespace siftdb::test
