// Finds where new keys go between two neighbouring old ones, as the keys of an ordered stream do.
// A table that is cut there overlaps nothing, and neither will what the stream brings next.

#ifndef SIFTDB_DB_COMPACTION_INSERTIONS_H_
#define SIFTDB_DB_COMPACTION_INSERTIONS_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/version/run.h"

namespace siftdb::internal {

// A part with fewer may fall into one gap by chance, so that large entries get a table every few.
inline constexpr size_t kLeastKeysInPart = 16;

// `marks` ascend, and divide the new keys into parts. Returns the ends of each gap in `older` that
// holds a whole part, in order. Indexes rule out most parts, so scattered keys cause no read.
absl::StatusOr<std::vector<std::string>> FindInsertions(std::span<const std::string> marks,
                                                        std::span<const Run> older);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_INSERTIONS_H_
