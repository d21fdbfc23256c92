// The merged stream of keys, what survives of it, and the tables that it becomes.

#include "db/compaction/merge.h"

#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "db/compaction/retention.h"
#include "db/read/merge_cursor.h"
#include "tests/db/tree_fixture.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;

class AnyMergeCursor final : public AnyCursor {
 public:
  explicit AnyMergeCursor(MergeCursor cursor) : cursor_(std::move(cursor)) {}

  void Seek(std::string_view key) override { cursor_.Seek(key); }
  void SeekBefore(std::optional<std::string_view> key) override { cursor_.SeekBefore(key); }

  // A merge turns round by seeking.
  void Step(Direction direction) override {
    if (direction == cursor_.direction()) return cursor_.Advance();
    const std::string key(cursor_.key());
    direction == Direction::kForward ? Seek(KeyAfter(key)) : SeekBefore(key);
  }

  std::optional<EntryModel::value_type> Current() const override {
    EXPECT_OK(cursor_.status());
    if (!cursor_.valid()) return std::nullopt;
    return {{std::string(cursor_.key()), EntriesOf(cursor_)}};
  }

 private:
  MergeCursor cursor_;
};

class MergeTest : public TreeFixture {
 protected:
  // Spreads each key's entries over two memtables and four runs, the older the further down.
  void Spread(const EntryModel& model, ModelGenerator& random) {
    std::vector<EntryModel> sources(6);
    for (const auto& [key, entries] : model) {
      size_t source = 0;
      for (const OwnedEntry& entry : entries) {
        source += random.Below(sources.size() - source);
        sources[source][key].push_back(entry);
      }
    }
    memtables_.clear();
    for (size_t source = 0; source < 2; ++source) {
      const auto memtable = std::make_shared<Memtable>(1024);
      AddEntries(sources[source], *memtable);
      memtables_.push_back(memtable);
    }
    runs_.clear();
    for (size_t source = 2; source < sources.size(); ++source) {
      runs_.push_back(CutIntoTables(sources[source], random));
    }
  }

  std::vector<TableRef> CutIntoTables(EntryModel model, ModelGenerator& random) {
    std::vector<TableRef> tables;
    for (EntryModel part; !model.empty();) {
      part.insert(model.extract(model.begin()));
      if (model.empty() || random.OneIn(20)) tables.push_back(MakeTable(std::exchange(part, {})));
    }
    return tables;
  }

  MergeCursor Cursor() const {
    return {memtables_, std::vector<internal::Run>(runs_.begin(), runs_.end()), {}};
  }

  // With a snapshot before every write, all survives.
  absl::StatusOr<std::vector<TableRef>> MergeAll(uint64_t write_count, Interruption interruption) {
    std::vector<Sequence> snapshots;
    for (uint64_t moment = 0; moment < write_count; ++moment) snapshots.push_back(Sequence{moment});
    Manifest manifest(store_->directory(),
                      {.database = kDatabase, .next_file_number = FileNumber{9000}, .logs = {}});
    return Merge(Cursor(), Retention(snapshots, Version({})),
                 {*store_, manifest, {}, /*table_bytes=*/8 << 10}, interruption);
  }

  std::vector<std::shared_ptr<const Memtable>> memtables_;
  std::vector<std::vector<TableRef>> runs_;
};

TEST_F(MergeTest, TheCursorGivesEachKeyOnceWithAllOfItsEntries) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    ModelGenerator random(seed);
    const EntryModel model = RandomEntries(random, 2 * seed * seed);
    Spread(model, random);
    AnyMergeCursor cursor(Cursor());
    EXPECT_TRUE(WalksLike(cursor, model, random)) << "seed " << seed;
  }
}

// Going on without one source would bring back whatever that source hides.
TEST_F(MergeTest, AnErrorInOneSourceStopsTheCursorForGood) {
  ModelGenerator random(1);
  Spread(EvenKeys(400, 10), random);
  const TableRef victim = runs_[1].at(1);
  files_.WriteFile(PathOf(victim->number()), "");

  MergeCursor cursor = Cursor();
  for (cursor.Seek(""); cursor.valid(); cursor.Advance()) {
    ASSERT_LT(cursor.key(), victim->range().smallest);
  }
  cursor.SeekBefore(std::nullopt);
  EXPECT_FALSE(cursor.valid());
  EXPECT_TRUE(HasCode(cursor.status(), absl::StatusCode::kDataLoss, PathOf(victim->number())));
}

TEST_F(MergeTest, WritesOneRunWithoutSplittingAKey) {
  ModelGenerator random(1);
  const EntryModel model = RandomEntries(random, 1000);
  Spread(model, random);
  ASSERT_OK_AND_ASSIGN(const std::vector<TableRef> tables,
                       MergeAll(1000, [] { return absl::OkStatus(); }));
  EXPECT_GT(tables.size(), 2);
  ASSERT_TRUE(IsRun(tables));
  memtables_.clear();
  runs_ = {tables};
  AnyMergeCursor cursor(Cursor());
  EXPECT_TRUE(WalksLike(cursor, model, random));
}

TEST_F(MergeTest, AnInterruptedMergeLeavesNoFile) {
  ModelGenerator random(1);
  Spread(RandomEntries(random, 1000), random);
  const size_t file_count = files_.Files().size();
  const auto result = MergeAll(1000, [&] {
    return files_.Files().size() > file_count + 1 ? absl::CancelledError() : absl::OkStatus();
  });
  EXPECT_TRUE(HasCode(result, absl::StatusCode::kCancelled));
  EXPECT_EQ(files_.Files().size(), file_count);
}

// The entries of the key "k", as in "9 7x": sequence numbers, with an x for a deletion.
struct ScriptedKey {
  static std::string_view key() { return "k"; }

  template <typename Visit>
  void ForEachEntry(Visit visit) const {
    std::istringstream words(script);
    for (std::string word; words >> word;) {
      const EntryKind kind = word.ends_with('x') ? EntryKind::kDeletion : EntryKind::kValue;
      if (!visit(Entry{Sequence{std::stoull(word)}, kind, {}})) return;
    }
  }

  std::string script;
};

using RetentionTest = TreeFixture;

TEST_F(RetentionTest, KeepsWhatSomeReaderCanSee) {
  const std::string holds_key = "6: k-z";
  const std::string lacks_key = "6: a-z";
  const struct {
    std::string entries;
    std::vector<uint64_t> snapshots;
    std::string older_tables;
    std::string survivors;
  } cases[] = {
      {"9 8 6", {}, holds_key, "9"},
      {"9 8 6 5 2 1", {3, 7}, holds_key, "9 6 2"},
      {"9 8 7", {8}, holds_key, "9 8"},  // a snapshot sees its own sequence number
      {"9 2", {3, 4, 5}, holds_key, "9 2"},
      {"9 8", {3}, holds_key, "9"},
      {"9 8x 7", {}, holds_key, "9"},
      // A deletion goes once every reader sees it and it has nothing to hide.
      {"9x 8", {}, holds_key, "9x"},
      {"9x 8", {}, lacks_key, ""},
      {"9x 8", {}, "", ""},
      {"9x 5", {7}, lacks_key, "9x 5"},
      {"9 5x 2", {7}, lacks_key, "9"},
      {"9 5x 2", {3, 7}, lacks_key, "9 5x 2"},
      // With nothing older, an entry that every reader sees needs no number.
      {"9 8", {}, "", "0"},
      {"9 5 2", {7}, "", "9 0"},
      {"9", {7}, "", "9"},
  };
  for (const auto& each : cases) {
    std::vector<Sequence> snapshots;
    snapshots.reserve(each.snapshots.size());
    for (const uint64_t number : each.snapshots) snapshots.push_back(Sequence{number});
    std::string survivors;
    Retention(snapshots, *MakeVersion(each.older_tables))
        .Select(ScriptedKey{each.entries}, [&](const Entry& entry) {
          if (!survivors.empty()) survivors += ' ';
          survivors += std::to_string(Raw(entry.sequence));
          if (entry.kind == EntryKind::kDeletion) survivors += 'x';
        });
    EXPECT_EQ(survivors, each.survivors)
        << each.entries << " with snapshots " << testing::PrintToString(each.snapshots) << " over "
        << each.older_tables;
  }
}

}  // namespace
}  // namespace siftdb::test
