// The writes that made the databases in tests/golden/data, and so what they must hold.
//
// Released versions have written these files. Add a new history rather than change this one.

#ifndef SIFTDB_TESTS_GOLDEN_GOLDEN_HISTORY_H_
#define SIFTDB_TESTS_GOLDEN_GOLDEN_HISTORY_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/model_checks.h"

namespace siftdb::test {

// One write batch. `nullopt` deletes the key.
using GoldenBatch = std::map<std::string, std::optional<std::string>>;

struct GoldenHistory {
  std::vector<GoldenBatch> compacted;  // end up in the last level
  std::vector<GoldenBatch> flushed;    // end up in level 0, with all their versions
  std::vector<GoldenBatch> logged;     // are only in the log; the first is synced
};

inline constexpr double kGoldenFilterBitsPerKey = 12.5;

GoldenHistory MakeGoldenHistory();

Model ContentsAfter(const GoldenHistory& history);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_GOLDEN_GOLDEN_HISTORY_H_
