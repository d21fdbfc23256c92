// What a dump holds. Only JSON Lines has more than keys and values:
//
//   {"family":"cache","time_to_live_ms":60000}
//   {"family":"cache","key":"apple","value":"red","expires_at_ms":1767225600000}
//
// In both, a time of null is never.

#ifndef SIFTDB_TOOLS_IO_RECORDS_RECORD_H_
#define SIFTDB_TOOLS_IO_RECORDS_RECORD_H_

#include <chrono>
#include <optional>
#include <string_view>

#include "siftdb/options.h"

namespace siftdb::tools {

inline constexpr char kFamilyMember[] = "family";
inline constexpr char kDeadlineMember[] = "expires_at_ms";
inline constexpr char kTimeToLiveMember[] = "time_to_live_ms";

struct Record {
  std::string_view key;
  std::string_view value;
  std::string_view family = {};           // empty for whichever it is loaded into
  std::optional<Deadline> deadline = {};  // unset for what the family's time to live gives
};

// Lets a load make the family, even an empty one.
struct FamilyDeclaration {
  std::string_view name;
  std::chrono::milliseconds time_to_live;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_RECORD_H_
