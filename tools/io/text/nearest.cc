#include "tools/io/text/nearest.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tools/io/text/escape.h"

namespace siftdb::tools {
namespace {

// Levenshtein's, one row of the table at a time.
size_t EditDistance(const std::string& from, const std::string& to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char byte : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (byte == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string SuggestNearest(const std::string& typed, std::span<const std::string> names) {
  const std::string lower = absl::AsciiStrToLower(typed);
  std::string suggestion;
  size_t least = std::string::npos;
  for (const std::string& name : names) {
    const size_t distance = EditDistance(lower, absl::AsciiStrToLower(name));
    const size_t longer = std::max(typed.size(), name.size());
    if (distance >= least || distance > (longer + 1) / 2) continue;
    least = distance;
    suggestion = absl::StrCat("; did you mean ", Excerpt(name), "?");
  }
  return suggestion;
}

}  // namespace siftdb::tools
