#include "tools/io/text/input.h"

#include <fstream>
#include <string>
#include <vector>

#include "siftdb/limits.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"

namespace siftdb::test {
namespace {

using absl::StatusCode;
using tools::Input;
using namespace std::string_literals;

class InputTest : public testing::Test {
 protected:
  absl::StatusOr<Input> OpenWith(const std::string& contents) {
    const std::filesystem::path path = directory_.path() / "keys.txt";
    std::ofstream(path, std::ios::binary) << contents;
    return Input::Open(path);
  }

  absl::StatusOr<std::vector<std::string>> ReadAll(const std::string& contents) {
    SIFTDB_ASSIGN_OR_RETURN(Input file, OpenWith(contents));
    for (std::vector<std::string> keys;;) {
      SIFTDB_ASSIGN_OR_RETURN(const std::string_view key, file.ReadKey());
      if (key.empty()) return keys;
      keys.emplace_back(key);
    }
  }

  TempDirectory directory_;
};

TEST_F(InputTest, EveryWayOfSavingGivesTheSameKeys) {
  for (const std::string contents :
       {"one\ntwo\n", "one\ntwo", "one\r\ntwo\r\n", "one\rtwo\r", "\n\none\r\n\r\ntwo\n\n",
        "\xef\xbb\xbfone\ntwo\n", "\xef\xbb\xbf\r\none\ntwo"}) {
    ASSERT_OK_AND_ASSIGN(const auto keys, ReadAll(contents));
    EXPECT_THAT(keys, testing::ElementsAre("one", "two")) << contents;
  }
}

TEST_F(InputTest, KeysAreNeitherTrimmedNorRecoded) {
  ASSERT_OK_AND_ASSIGN(const auto keys, ReadAll(" a\t\ncaf\xe9\n\xff\xfe\n \n"));
  EXPECT_THAT(keys, testing::ElementsAre(" a\t", "caf\xe9", "\xff\xfe", " "));
}

TEST_F(InputTest, AnEmptyFileHasNoKeys) {
  ASSERT_OK_AND_ASSIGN(const auto keys, ReadAll(""));
  EXPECT_THAT(keys, testing::IsEmpty());
}

TEST_F(InputTest, Utf16IsNamedWithOrWithoutItsMark) {
  for (const std::string& contents :
       {"\xff\xfeo\0n\0"s, "\xfe\xff\0o\0n"s, "o\0n\0"s, "\xff\xfe\x2d\x4e"s}) {
    EXPECT_TRUE(HasCode(ReadAll(contents), StatusCode::kInvalidArgument, "UTF-16"));
  }
}

TEST_F(InputTest, ALongLineIsNamedAndReadingGoesOn) {
  const std::string longest(kMaxKeyBytes, 'k');
  ASSERT_OK_AND_ASSIGN(Input file, OpenWith("\xef\xbb\xbf" + longest + "\r\n\r\n" + longest +
                                            "k\r\n" + longest + longest + "\nlast"));
  EXPECT_EQ(file.ReadKey().value(), longest);
  EXPECT_TRUE(HasCode(file.ReadKey(), StatusCode::kOutOfRange, "keys.txt, line 3"));
  EXPECT_TRUE(HasCode(file.ReadKey(), StatusCode::kOutOfRange, "keys.txt, line 4"));
  EXPECT_EQ(file.ReadKey().value(), "last");
}

TEST_F(InputTest, LinesAreCountedWhereverTheBufferEnds) {
  for (size_t size = Input::kSampleBytes - 8; size <= Input::kSampleBytes; ++size) {
    ASSERT_OK_AND_ASSIGN(Input file, OpenWith("one\r\n" + std::string(size, 'k') + "\r\nthree"));
    ASSERT_OK(file.ReadKey());
    EXPECT_EQ(file.ReadKey().value().size(), size);
    EXPECT_EQ(file.ReadKey().value(), "three");
    EXPECT_EQ(file.line_number(), 3);
  }
}

TEST_F(InputTest, WhatCannotBeReadIsNamed) {
  EXPECT_TRUE(HasCode(Input::Open(directory_.path() / "typo"), StatusCode::kInvalidArgument,
                      "typo: No such file"));
  EXPECT_TRUE(HasCode(Input::Open(directory_.path()), StatusCode::kInternal, "Is a directory"));
}

}  // namespace
}  // namespace siftdb::test
