// One column family of the model workload: its handle, what it should hold, and the random keys,
// values and settings that suit it. For one thread.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_FAMILY_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_FAMILY_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "siftdb/db.h"
#include "tests/support/model_contents.h"
#include "tests/support/model_generator.h"

namespace siftdb::test {

struct ModelFamily {
  // One that was written, often lately. It may have been deleted since.
  std::string KnownKey(ModelGenerator& random) const;
  // Known, near to a known one, or new.
  std::string AnyKey(ModelGenerator& random) const;
  ReadOptions AnyBounds(ModelGenerator& random) const;

  // A value or operand that the merge operator accepts.
  std::string AnyValue(ModelGenerator& random) const;
  // A put or, if the family has an operator, often a merge.
  ModelChange AnyWriteTo(std::string key, ModelGenerator& random) const;

  Family& handle() { return opened.value(); }  // NOLINT(bugprone-unchecked-optional-access)

  std::string name;
  FamilyOptions options;
  ModelContents contents;
  std::optional<Family> opened = {};
  std::vector<std::string> written_keys = {""};
  uint64_t sequential_end = 0;  // past the last `NumberedKey` written
};

// Mostly a few ticks of the workload's clock, so that reads fall right on deadlines.
std::chrono::milliseconds AnyTimeToLive(ModelGenerator& random);

FilterOptions AnyFilterOptions(ModelGenerator& random);
Compression AnyCompression(ModelGenerator& random);
FamilyOptions AnyFamilyOptions(ModelOperator merge_operator, ModelGenerator& random);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_FAMILY_H_
