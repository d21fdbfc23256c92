// Assertions on `absl::Status` and `absl::StatusOr`, which Debian 12's Abseil lacks.

#ifndef SIFTDB_TESTS_SUPPORT_STATUS_MATCHERS_H_
#define SIFTDB_TESTS_SUPPORT_STATUS_MATCHERS_H_

#include <string>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "util/base/status.h"

namespace siftdb::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// For `EXPECT_TRUE`: the result has this code, and a message that contains `text`.
template <typename Result>
testing::AssertionResult HasCode(const Result& result, absl::StatusCode code,
                                 const std::string& text = "") {
  const absl::Status status = StatusOf(result);
  if (status.code() == code && std::string(status.message()).find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got " << status << ", wanted " << code << " " << text;
}

}  // namespace siftdb::test

#define EXPECT_OK(result) EXPECT_TRUE(::siftdb::test::HasCode(result, absl::StatusCode::kOk))
#define ASSERT_OK(result) ASSERT_TRUE(::siftdb::test::HasCode(result, absl::StatusCode::kOk))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASSERT_OK_AND_ASSIGN(target, expression)      \
  auto SIFTDB_JOIN(result_, __LINE__) = (expression); \
  ASSERT_OK(SIFTDB_JOIN(result_, __LINE__));          \
  target = *std::move(SIFTDB_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // SIFTDB_TESTS_SUPPORT_STATUS_MATCHERS_H_
