// What an import relies on to refuse an engine that gives its keys out of order.

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "gtest/gtest.h"
#include "tests/support/status_matchers.h"
#include "util/base/process.h"

namespace siftdb::test {
namespace {

TEST(BuildDatabaseTest, RefusesAKeyThatDoesNotRiseWithinABatchOrAcrossTwo) {
  const std::vector<std::string> families = {"default"};
  const std::filesystem::path target =
      testing::TempDir() + absl::StrCat("built-", internal::RandomBits());
  for (const size_t value_bytes : {1, 2 << 20}) {
    const auto fill = [&](size_t /*family*/, admin::RecordSink sink) {
      absl::Status added;
      for (const char* key : {"", "b", "b"}) added.Update(sink(key, std::string(value_bytes, 'v')));
      return added;
    };
    const absl::Status built = admin::CreateWholeDirectory(
        target, [&](const auto& path) { return admin::BuildDatabase(path, families, fill); });
    EXPECT_TRUE(HasCode(built, absl::StatusCode::kDataLoss, "\"b\" follows \"b\""));
  }
}

}  // namespace
}  // namespace siftdb::test
