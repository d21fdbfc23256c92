// Which entries of a key survive a flush or a compaction, as short scripts.

#include "db/compaction/compaction_iterator.h"

#include <deque>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/db/version/version_fixture.h"

namespace siftdb::test {
namespace {

using namespace internal;

// The entries of the key "k", newest first. Each is a sequence number, then "x" for a deletion,
// "=VALUE" or "+OPERAND" if it matters, and "@DEADLINE" if it has one.
class ScriptedKey {
 public:
  explicit ScriptedKey(const std::string& script) {
    std::istringstream words(script);
    for (std::string word; words >> word;) {
      size_t digits = 0;
      const Sequence sequence{std::stoull(word, &digits)};
      const size_t at = word.find('@');
      const std::string rest = word.substr(digits, at - digits);
      EntryKind kind = rest == "x"             ? EntryKind::kDeletion
                       : rest.starts_with('+') ? EntryKind::kOperand
                                               : EntryKind::kValue;
      std::string& value = values_.emplace_back();
      if (at != std::string::npos) {
        kind = Expiring(kind);
        AppendFixed(value, uint64_t{std::stoull(word.substr(at + 1))});
      }
      if (rest.size() > 1) value += rest.substr(1);
      entries_.push_back({sequence, kind, value});
    }
  }

  static std::string_view key() { return "k"; }

  template <typename Visit>
  void ForEachEntry(Visit visit) const {
    for (const Entry& entry : entries_) {
      if (!visit(entry)) return;
    }
  }

 private:
  std::deque<std::string> values_;
  std::vector<Entry> entries_;
};

std::string AsScript(std::span<const Entry> entries) {
  std::string script;
  for (const Entry& entry : entries) {
    absl::StrAppend(&script, script.empty() ? "" : " ", Raw(entry.sequence),
                    entry.kind == EntryKind::kDeletion ? "x" : "");
    if (!entry.payload().empty())
      script.append(entry.is_operand() ? "+" : "=").append(entry.payload());
    if (entry.expires()) absl::StrAppend(&script, "@", StoredTime(entry.deadline()));
  }
  return script;
}

constexpr char kHoldsKey[] = "6: k-z";
constexpr char kLacksKey[] = "6: a-z";

class CompactionIteratorTest : public VersionFixture {
 protected:
  // A snapshot's time is ten times its sequence number, and the present is 100.
  struct Case {
    std::string entries;
    std::vector<uint64_t> snapshots;
    std::string older_tables;
    std::string survivors;
    uint64_t range_deletion = 0;
  };

  void Check(const std::vector<Case>& cases, const MergeOperator* merge_operator = nullptr) {
    for (const Case& each : cases) {
      std::vector<ReadPoint> readers(each.snapshots.size() + 1, {kMaxSequence, WallTimeOf(100)});
      std::ranges::transform(each.snapshots, readers.begin(), [](uint64_t at) {
        return ReadPoint{Sequence{at}, WallTimeOf(10 * at)};
      });
      RangeTombstones deletions;
      if (each.range_deletion > 0) deletions.Add({{"a", "z", Sequence{each.range_deletion}}});
      const auto older = MakeVersion(each.older_tables);
      EXPECT_EQ(AsScript(CompactionIterator(readers, *older, deletions, merge_operator)
                             .Select(ScriptedKey(each.entries))),
                each.survivors)
          << each.entries << " with snapshots " << testing::PrintToString(each.snapshots)
          << " over " << each.older_tables;
    }
  }
};

TEST_F(CompactionIteratorTest, KeepsWhatSomeReaderCanSee) {
  Check({
      {"9 8 6", {}, kHoldsKey, "9"},
      {"9 8 6 5 2 1", {3, 7}, kHoldsKey, "9 6 2"},
      {"9 8 7", {8}, kHoldsKey, "9 8"},  // a snapshot sees its own sequence number
      {"9 2", {3, 4, 5}, kHoldsKey, "9 2"},
      {"9 8", {3}, kHoldsKey, "9"},
      {"9 8x 7", {}, kHoldsKey, "9"},

      // A deletion goes once every reader sees it and it has nothing to hide.
      {"9x 8", {}, kHoldsKey, "9x"},
      {"9x 8", {}, kLacksKey, ""},
      {"9x 8", {}, "", ""},
      {"9x 5", {7}, kLacksKey, "9x 5"},
      {"9 5x 2", {7}, kLacksKey, "9"},
      {"9 5x 2", {3, 7}, kLacksKey, "9 5x 2"},

      // With nothing older, a lone entry that every reader sees needs no number.
      {"9 8", {}, "", "0"},
      {"9 5 2", {7}, "", "9 5"},
      {"9", {7}, "", "9"},
  });
}

TEST_F(CompactionIteratorTest, DropsWhatARangeDeletionHidesFromEveryone) {
  Check({
      {"5 2", {}, kHoldsKey, "", 7},
      {"9 5", {}, kHoldsKey, "9", 7},
      {"5 2", {3}, kHoldsKey, "2", 7},
      {"5 2", {6}, kHoldsKey, "5", 7},
      {"9", {}, "", "9", 7},  // as 0, it would be hidden
  });
}

TEST_F(CompactionIteratorTest, TurnsWhatHasExpiredForEveryoneIntoADeletion) {
  Check({
      {"9@100 5", {}, kHoldsKey, "9x"},
      {"9@101 5", {}, kHoldsKey, "9@101"},
      {"9@100 5", {}, kLacksKey, ""},
      {"5@80", {7}, kHoldsKey, "5@80"},
      {"9@80 5@70", {7}, kHoldsKey, "9x 5x"},
      {"9+1@90 5=1", {}, kHoldsKey, "9x"},
  });
}

TEST_F(CompactionIteratorTest, AppliesOperandsOnlyWhereNoAnswerChanges) {
  Check(
      {
          {"9+1 8+2 5=4 2=8", {}, kHoldsKey, "9=7"},
          {"9+1 8+2 5x", {}, kHoldsKey, "9=3"},
          {"9+1 8+2", {}, kHoldsKey, "9+3"},
          {"9+1 8+2", {}, kLacksKey, "9=3"},
          {"9+1 8+2 5+4 2=8", {7}, kHoldsKey, "9+3 5=12"},
          {"9+1 5=4", {}, kHoldsKey, "9=1", 7},
          {"9+1 5=4@100", {}, kHoldsKey, "9=1"},
          {"9+1@200 5=4", {}, kHoldsKey, "9=5@200"},
          {"9+1 8+2 5=4@200", {}, kHoldsKey, "9+3 5=4@200"},
          {"9+1@300 8+2@200", {}, kHoldsKey, "9+1@300 8+2@200"},
          {"9+1 8+2 5=four", {}, kHoldsKey, "9+1 8+2 5=four"},  // the operator fails
      },
      CounterOperator().get());
  Check({{"9+1 8+2 5=4 2=8", {}, "", "9+1 8+2 5=4"}, {"9+1 5x 2=8", {}, kHoldsKey, "9+1 5x"}});
}

}  // namespace

}  // namespace siftdb::test
