// The other families of the golden databases, and the golden table. Between them they have each
// codec, each kind of filter and each kind of entry, in the last level, in level 0 and in the log.
//
// Released versions have written these files. Add to this rather than change it.

#ifndef SIFTDB_TESTS_GOLDEN_GOLDEN_FAMILIES_H_
#define SIFTDB_TESTS_GOLDEN_GOLDEN_FAMILIES_H_

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "siftdb/db.h"
#include "tests/support/model_checks.h"

namespace siftdb::test {

// Of the brief writes, which were made at `ManualClock::kStart`.
inline constexpr std::chrono::hours kGoldenBriefLife{24};

// The last family. It holds the golden table as it was ingested, by link and by copy.
inline constexpr char kGoldenIngestedFamily[] = "ingested";

enum class GoldenStage { kCompacted, kFlushed, kLogged };
enum class GoldenTime { kBeforeExpiry, kAfterExpiry };

struct GoldenFamily {
  std::string name;
  FamilyOptions options;
  std::string merged;  // the result of all its operands
};

std::vector<GoldenFamily> GoldenFamilies();

absl::Status WriteGoldenTable(const std::filesystem::path& path);
Model GoldenTableContents();

// A family ingests the golden table, and then goes through the stages.
absl::Status WriteGoldenStage(Family& family, GoldenStage stage);
Model ContentsOf(const GoldenFamily& family, GoldenTime time);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_GOLDEN_GOLDEN_FAMILIES_H_
