// Point reads, snapshots and iterators. The model workload covers their answers in bulk; these are
// the promises that it cannot see, and small examples of the rest.

#include <concepts>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "db/api/open.h"
#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

template <typename Database>
concept GetsIntoNull = requires(Database& db) {
  db.Get("key", nullptr);
};

static_assert(!GetsIntoNull<DB>);
static_assert(std::movable<Iterator> && !std::copyable<Iterator>);
static_assert(std::movable<Snapshot> && !std::copyable<Snapshot>);
static_assert(std::input_iterator<Iterator::Position>);

// `Get(key, {})` either means the default options or does not compile.
template <typename Database>
concept BracesReachThePointer = requires(Database& db) {
  { db.Get("key", {}) } -> std::same_as<absl::Status>;
};

static_assert(!BracesReachThePointer<DB>);

class ReadTest : public SimulatedFixture {
 protected:
  absl::Status StoreKeys(const std::vector<std::string>& keys) {
    for (const std::string& key : keys) SIFTDB_RETURN_IF_ERROR(Store(key, "value of " + key));
    return absl::OkStatus();
  }

  std::vector<std::string> KeysWithin(const ReadOptions& options) {
    std::vector<std::string> keys;
    Iterator iterator = db_->NewIterator(options);
    for (const auto [key, value] : iterator) keys.emplace_back(key);
    EXPECT_OK(iterator.status());
    return keys;
  }
};

TEST_F(ReadTest, AMissIsNotFoundWithoutAMessage) {
  ASSERT_OK(Store("present", ""));
  std::string value = "as it was";
  EXPECT_EQ(db_->Get("absent", &value), absl::NotFoundError(""));
  EXPECT_EQ(value, "as it was");
  EXPECT_EQ(db_->Get("absent").status(), absl::NotFoundError(""));
  EXPECT_EQ(db_->GetPinned("absent").status(), absl::NotFoundError(""));
  EXPECT_FALSE(db_->Contains("absent").value());
  EXPECT_TRUE(db_->Contains("present").value());
}

TEST_F(ReadTest, GetMayOverwriteItsOwnKey) {
  ASSERT_OK(Store("key", std::string(1000, 'v')));
  std::string text = "key";
  ASSERT_OK(db_->Get(text, &text));
  EXPECT_EQ(text, model_["key"]);
}

TEST_F(ReadTest, AFailedTableReadIsAnErrorAndNeverAMiss) {
  ASSERT_OK(Store("key", "value"));
  ASSERT_OK(db_->Flush());
  files_.SetFault(Fault{.matches = IsTableRead, .persistent = true});
  const std::vector<std::string_view> keys = {"key"};
  Iterator iterator = db_->NewIterator();
  iterator.SeekToFirst();
  for (const absl::Status& status :
       {db_->Get("key").status(), db_->GetPinned("key").status(), db_->Contains("key").status(),
        db_->MultiGet(keys).status(), db_->MultiContains(keys).status(),
        db_->PutIfAbsent("key", "").status(), iterator.status(),
        db_->Scan({}, [](auto, auto) { return true; })}) {
    EXPECT_TRUE(HasCode(status, Code::kInternal, ".sst"));
  }

  files_.SetFault(std::nullopt);
  EXPECT_OK(MatchesModel());
  iterator.SeekToFirst();
  EXPECT_FALSE(iterator.Valid()) << "an iterator's error is final";
  EXPECT_TRUE(HasCode(iterator.status(), Code::kInternal));
}

TEST_F(ReadTest, BoundsAndPrefixCombine) {
  ASSERT_OK(StoreKeys({"", "a", "a\xff", "a\xff\xff", "b", "\xff", "\xff\xff"}));
  EXPECT_THAT(KeysWithin({.lower_bound = "a\xff", .upper_bound = "b"}),
              ElementsAre("a\xff", "a\xff\xff"));
  EXPECT_THAT(KeysWithin({.prefix = "a\xff"}), ElementsAre("a\xff", "a\xff\xff"));
  EXPECT_THAT(KeysWithin({.prefix = "\xff"}), ElementsAre("\xff", "\xff\xff"));
  EXPECT_THAT(KeysWithin({.upper_bound = "a\xff", .prefix = "a"}), ElementsAre("a"));
  EXPECT_THAT(KeysWithin({.upper_bound = "a"}), ElementsAre(""));
  EXPECT_THAT(KeysWithin({.upper_bound = ""}), IsEmpty());
  EXPECT_THAT(KeysWithin({.lower_bound = "b", .upper_bound = "a"}), IsEmpty());
  EXPECT_OK(db_->Get("b", {.prefix = "a"})) << "point reads ignore them";
}

TEST_F(ReadTest, ANewIteratorIsNowhereAndKeepsItsPlaceWhenMoved) {
  ASSERT_OK(StoreKeys({"a", "b"}));
  Iterator iterator = db_->NewIterator();
  iterator.Next();
  iterator.Prev();
  EXPECT_FALSE(iterator.Valid());
  EXPECT_EQ(iterator.key(), "");
  EXPECT_OK(iterator.status());

  iterator.SeekToFirst();
  Iterator other = db_->NewIterator();
  other = std::move(iterator);
  other.Next();
  EXPECT_EQ(other.key(), "b");
}

TEST_F(ReadTest, AnIteratorMaySeekToItsOwnKey) {
  ASSERT_OK(Fill(0, 500));
  ASSERT_OK(db_->Flush());
  Iterator iterator = db_->NewIterator({.fill_cache = false});
  iterator.SeekToFirst();
  for (const auto& [key, value] : model_) {
    iterator.Seek(iterator.key());
    iterator.SeekForPrev(iterator.key());
    ASSERT_EQ(iterator.key(), key);
    iterator.Next();
  }
}

TEST_F(ReadTest, CallbacksMayUseTheDatabase) {
  ASSERT_OK(StoreKeys({"a", "b", "c"}));
  const std::vector<std::string_view> keys = {"a", "b", "c"};
  Model seen;
  const auto move_key = [&](std::string_view key, std::string_view value) {
    EXPECT_OK(db_->Delete("c"));
    EXPECT_OK(db_->Put("later", "value"));
    EXPECT_OK(db_->Compact());
    EXPECT_OK(db_->Get("later"));
    return seen.emplace(key, value).second;
  };
  ASSERT_OK(db_->Scan({}, move_key));
  EXPECT_EQ(std::exchange(seen, {}), model_);

  ASSERT_OK(StoreKeys({"c"}));
  ASSERT_OK(
      db_->MultiGet(keys, [&](size_t i, std::string_view value) { move_key(keys[i], value); }));
  EXPECT_EQ(seen, model_);
}

TEST_F(ReadTest, ASnapshotKeepsItsValuesUntilDestroyed) {
  ASSERT_OK(Fill(0, 1000));
  Snapshot snapshot = db_->GetSnapshot();
  for (const auto& [key, value] : model_) ASSERT_OK(db_->Delete(key));
  ASSERT_OK(db_->Compact());
  EXPECT_OK(CheckContents(*db_, model_, {.snapshot = &snapshot}));
  EXPECT_OK(CheckContents(*db_, {}));

  snapshot = Snapshot();
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(db_->GetStats().table_bytes, 0);
}

TEST_F(ReadTest, RefusesASnapshotThatIsEmptyOrNotItsOwn) {
  const Snapshot empty;
  const Snapshot of_earlier_opening = db_->GetSnapshot();
  ASSERT_OK(Reopen());
  ASSERT_OK_AND_ASSIGN(const auto other,
                       internal::OpenDatabase("/other", {}, {.file_system = &files_}));
  const Snapshot of_other_database = other->GetSnapshot();

  const std::vector<std::string_view> keys = {"key"};
  for (const Snapshot* snapshot : {&empty, &of_earlier_opening, &of_other_database}) {
    const ReadOptions options = {.snapshot = snapshot};
    for (const absl::Status& status :
         {db_->Get("key", options).status(), db_->GetPinned("key", options).status(),
          db_->Contains("key", options).status(), db_->MultiGet(keys, options).status(),
          db_->MultiContains(keys, options).status(), db_->NewIterator(options).status(),
          db_->Scan(options, [](auto, auto) { return true; })}) {
      EXPECT_TRUE(HasCode(status, Code::kInvalidArgument, "snapshot"));
    }
  }
}

}  // namespace
}  // namespace siftdb::test
