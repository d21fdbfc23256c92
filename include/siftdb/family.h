// A column family: a named key space with its own options, tables and write buffers. All families
// of a database share one log, so a batch and a snapshot span them.
//
// A handle is cheap to copy, and is never empty. Once its family is dropped or its database closed,
// calls return `FailedPrecondition`. Any thread may make any call but assignment at any time.

#ifndef SIFTDB_FAMILY_H_
#define SIFTDB_FAMILY_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "siftdb/export.h"
#include "siftdb/key_space.h"
#include "siftdb/stats.h"

namespace siftdb {

// The family that a `DB`'s own reads and writes go to. It cannot be dropped.
inline constexpr std::string_view kDefaultFamily = "default";

class SIFTDB_EXPORT Family final : public KeySpace {
 public:
  const std::string& name() const;

  // As for a `DB`, but for this family alone.
  absl::Status Flush();
  absl::Status Compact(std::optional<std::string_view> lower_bound = {},
                       std::optional<std::string_view> upper_bound = {},
                       const ProgressListener& listener = {});
  // What families share, such as the log and the cache, is still counted for the whole database.
  Stats GetStats() const;

 private:
  friend class DB;

  Family(std::shared_ptr<internal::Engine> engine, std::shared_ptr<internal::ColumnFamily> family);
};

}  // namespace siftdb

#endif  // SIFTDB_FAMILY_H_
