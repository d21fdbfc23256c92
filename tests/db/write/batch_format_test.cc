#include "db/format/batch_format.h"

#include <optional>
#include <string>
#include <vector>

#include "tests/db/wal/log_bytes.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

std::optional<std::vector<Change>> DecodeChanges(std::string_view bytes) {
  std::vector<Change> changes;
  const bool sound = ForEachChange(bytes, [&](const Change& change) { changes.push_back(change); });
  return sound ? std::optional(changes) : std::nullopt;
}

TEST(BatchFormat, IsAsDocumented) {
  EXPECT_EQ(
      EncodeChanges({{EntryKind::kValue, "k", "vv"}, {EntryKind::kDeletion, "k", {}, FamilyId{2}}}),
      "\1\1k\2vv\x10\1k");
}

TEST(BatchFormat, DecodesOnlyWholeChanges) {
  const std::string long_text(200, '\xff');
  const std::vector<Change> changes = {{EntryKind::kValue, "", ""},
                                       {EntryKind::kDeletion, long_text},
                                       {EntryKind::kValue, "key", long_text, FamilyId{0xffffffff}}};
  const std::string bytes = EncodeChanges(changes);
  std::vector<Change> whole;
  for (size_t size = 0; size <= bytes.size(); ++size) {
    const auto decoded = DecodeChanges(std::string_view(bytes).substr(0, size));
    if (size != EncodeChanges(whole).size()) {
      ASSERT_EQ(decoded, std::nullopt) << size;
      continue;
    }
    ASSERT_EQ(decoded, whole) << size;
    if (whole.size() < changes.size()) whole.push_back(changes[whole.size()]);
  }
}

TEST(BatchFormat, RefusesFieldsOutOfRange) {
  EXPECT_EQ(DecodeChanges("\7\1k\1v"), std::nullopt) << "an unknown kind";
  std::string huge_family;
  AppendVarint(huge_family, uint64_t{1} << 35);
  EXPECT_EQ(DecodeChanges(huge_family + "\1k"), std::nullopt);
  const std::string key(kMaxKeyBytes + 1, 'k');
  EXPECT_EQ(DecodeChanges(EncodeChanges({{EntryKind::kDeletion, key}})), std::nullopt);
  EXPECT_TRUE(HasCode(CheckLimits("default", key), StatusCode::kInvalidArgument, "64 KiB"));
  EXPECT_OK(CheckLimits("default", key.substr(1)));
}

}  // namespace
}  // namespace siftdb::test
