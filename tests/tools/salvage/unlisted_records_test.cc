// Finding a value file's records without its key list.

#include "db/recovery/salvage/unlisted_records.h"

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "table/blob/value_record.h"
#include "tests/support/model_generator.h"

namespace siftdb::test {
namespace {

using namespace internal;

class UnlistedRecordsTest : public testing::Test {
 protected:
  struct Written {
    std::string key;
    ValueRef ref;
  };

  void Add(const std::string& key, const std::string& value) {
    const ValueAddress address{ValueOrigin{1}, static_cast<uint32_t>(file_.size())};
    const auto keep = [] { return absl::OkStatus(); };
    written_.push_back({key, AppendValueRecord(key, value, Codec::kSnappy, file_, keep).value()});
    written_.back().ref.address = address;
  }

  // Whether it gives a place that has the very bytes of the record.
  bool Finds(UnlistedRecords& records, const Written& each) const {
    const std::optional<uint64_t> position = records.PositionOf(each.key, each.ref);
    return position.has_value() && file_.substr(*position, each.ref.stored_bytes) ==
                                       file_.substr(each.ref.address.offset, each.ref.stored_bytes);
  }

  ModelGenerator random_{1};
  std::string file_;
  std::vector<Written> written_;
};

TEST_F(UnlistedRecordsTest, FindsEachInAnyOrderThoughSomeAreTheSame) {
  for (int i = 0; i < 60; ++i) {
    const size_t size = i % 10 == 0 ? 3 * kValueChunkBytes - i / 10 : 100;
    Add(std::to_string(i), i % 4 == 0 ? std::string(size, '\0') : random_.Bytes(size));
    if (i % 7 == 0) Add("again", std::string(100, 'v'));
  }
  std::mt19937_64 order(1);
  for (int round = 0; round < 10; ++round) {
    UnlistedRecords records(file_);
    std::ranges::shuffle(written_, order);
    for (const Written& each : written_) {
      EXPECT_TRUE(Finds(records, each)) << each.key;
      EXPECT_FALSE(Finds(records, {"another key", each.ref}));
    }
  }
}

TEST_F(UnlistedRecordsTest, StopsAtDamage) {
  for (int i = 0; i < 10; ++i) Add(std::to_string(i), random_.Bytes(100));
  file_[written_[6].ref.address.offset] ^= 1;
  UnlistedRecords records(file_);
  for (size_t i = 0; i < written_.size(); ++i) EXPECT_EQ(Finds(records, written_[i]), i < 6) << i;
}

}  // namespace
}  // namespace siftdb::test
