// The lines of a report: a label, and its value in a column.

#ifndef SIFTDB_TOOLS_TEXT_FIELDS_H_
#define SIFTDB_TOOLS_TEXT_FIELDS_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/text/output.h"

namespace siftdb::tools {

inline void PrintField(const std::string& label, const absl::AlphaNum& value, Output& out) {
  out.Format("  %-30s%s\n", label, value.Piece());
}

inline std::string Percent(double share) { return absl::StrFormat("%.3g%%", 100 * share); }

inline std::string BitsPerKey(size_t size_bytes, uint64_t key_count) {
  return absl::StrFormat("%.2f",
                         8 * static_cast<double>(size_bytes) / static_cast<double>(key_count));
}

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_TEXT_FIELDS_H_
