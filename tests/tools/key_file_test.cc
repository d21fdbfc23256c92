#include "tools/text/key_file.h"

#include <fstream>
#include <string>
#include <vector>

#include "siftdb/limits.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"

namespace siftdb::test {
namespace {

using absl::StatusCode;
using tools::KeyFile;
using namespace std::string_literals;

class KeyFileTest : public testing::Test {
 protected:
  absl::StatusOr<KeyFile> OpenWith(const std::string& contents) {
    const std::filesystem::path path = directory_.path() / "keys.txt";
    std::ofstream(path, std::ios::binary) << contents;
    return KeyFile::Open(path);
  }

  absl::StatusOr<std::vector<std::string>> ReadAll(const std::string& contents) {
    SIFTDB_ASSIGN_OR_RETURN(KeyFile file, OpenWith(contents));
    std::vector<std::string> keys;
    for (std::string key;; keys.push_back(key)) {
      SIFTDB_ASSIGN_OR_RETURN(const bool more, file.Next(key));
      if (!more) return keys;
    }
  }

  TempDirectory directory_;
};

TEST_F(KeyFileTest, EveryWayOfSavingGivesTheSameKeys) {
  for (const std::string contents :
       {"one\ntwo\n", "one\ntwo", "one\r\ntwo\r\n", "one\rtwo\r", "\n\none\r\n\r\ntwo\n\n",
        "\xef\xbb\xbfone\ntwo\n", "\xef\xbb\xbf\r\none\ntwo"}) {
    ASSERT_OK_AND_ASSIGN(const auto keys, ReadAll(contents));
    EXPECT_THAT(keys, testing::ElementsAre("one", "two")) << contents;
  }
}

TEST_F(KeyFileTest, KeysAreNeitherTrimmedNorRecoded) {
  ASSERT_OK_AND_ASSIGN(const auto keys, ReadAll(" a\t\ncaf\xe9\n\xff\xfe\n \n"));
  EXPECT_THAT(keys, testing::ElementsAre(" a\t", "caf\xe9", "\xff\xfe", " "));
}

TEST_F(KeyFileTest, AnEmptyFileHasNoKeys) {
  ASSERT_OK_AND_ASSIGN(const auto keys, ReadAll(""));
  EXPECT_THAT(keys, testing::IsEmpty());
}

TEST_F(KeyFileTest, Utf16IsNamedWithOrWithoutItsMark) {
  for (const std::string& contents :
       {"\xff\xfeo\0n\0"s, "\xfe\xff\0o\0n"s, "o\0n\0"s, "\xff\xfe\x2d\x4e"s}) {
    EXPECT_TRUE(HasCode(ReadAll(contents), StatusCode::kInvalidArgument, "UTF-16"));
  }
}

TEST_F(KeyFileTest, ALongLineIsNamedAndReadingGoesOn) {
  const std::string longest(kMaxKeyBytes, 'k');
  ASSERT_OK_AND_ASSIGN(KeyFile file, OpenWith("\xef\xbb\xbf" + longest + "\r\n\r\n" + longest +
                                              "k\r\n" + longest + longest + "\nlast"));
  std::string key;
  ASSERT_OK(file.Next(key));
  EXPECT_EQ(key, longest);
  EXPECT_TRUE(HasCode(file.Next(key), StatusCode::kOutOfRange, "keys.txt, line 3"));
  EXPECT_TRUE(HasCode(file.Next(key), StatusCode::kOutOfRange, "keys.txt, line 4"));
  ASSERT_OK(file.Next(key));
  EXPECT_EQ(key, "last");
}

TEST_F(KeyFileTest, WhatCannotBeReadIsNamed) {
  EXPECT_TRUE(HasCode(KeyFile::Open(directory_.path() / "typo"), StatusCode::kInvalidArgument,
                      "typo: No such file"));
  ASSERT_OK_AND_ASSIGN(KeyFile file, KeyFile::Open(directory_.path()));
  std::string key;
  EXPECT_TRUE(HasCode(file.Next(key), StatusCode::kInternal, "Is a directory"));
}

}  // namespace
}  // namespace siftdb::test
