#include "db/format/file_names.h"

#include <optional>
#include <string>

#include "gtest/gtest.h"

namespace siftdb::test {
namespace {

using namespace internal;
using namespace std::string_literals;

TEST(FileName, ParsesWhatItPrints) {
  const std::pair<FileName, std::string> cases[] = {
      {{FileKind::kTable, FileNumber{12}, DatabaseId{0x9f3a61c2}}, "000012-9f3a61c2.sst"},
      {{FileKind::kEditLog, FileNumber{13}, DatabaseId{2}}, "000013-00000002.edits"},
      {{FileKind::kReserve, FileNumber{}, DatabaseId{2}}, "000000-00000002.reserve"},
      {{FileKind::kWal, FileNumber{~uint64_t{0}}, DatabaseId{1}},
       "18446744073709551615-00000001.wal"}};
  for (const auto& [name, text] : cases) {
    EXPECT_EQ(name.ToString(), text);
    const std::optional<FileName> parsed = FileName::Parse(text);
    ASSERT_TRUE(parsed.has_value());
    EXPECT_EQ(parsed->ToString(), text);
  }
}

// A name that parses may be deleted.
TEST(FileName, RefusesEveryLookalike) {
  for (const char* name :
       {"", "-", "000012", "000012.sst", "12-9f3a61c2.sst", "0000012-9f3a61c2.sst",
        "000012-9F3A61C2.sst", "000012_9f3a61c2.sst", "000012-9f3a61c.sst", "000012-19f3a61c2.sst",
        "000012-9f3a61c2.log", "000012-9f3a61c2.sst.bak", "+00012-9f3a61c2.sst",
        "18446744073709551616-9f3a61c2.sst", kManifestName, kLockName}) {
    EXPECT_FALSE(FileName::Parse(name).has_value()) << name;
  }
}

}  // namespace
}  // namespace siftdb::test
