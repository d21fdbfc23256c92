// Moves the large values among rows that are on their way to a table into new value files. Commits
// have done that for nearly all, which leaves the results of merges, and what ingests, imports and
// older versions bring. For one thread at a time.

#ifndef SIFTDB_DB_FILES_VALUE_MOVER_H_
#define SIFTDB_DB_FILES_VALUE_MOVER_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/table_cache.h"
#include "db/files/value_file.h"
#include "db/files/value_file_writer.h"
#include "db/format/settings.h"
#include "siftdb/options.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class ValueMover {
 public:
  // The values of `abandoned`, which must outlive it, are copied to the new files too.
  ValueMover(TableCache& cache, const FamilyOptions& options,
             std::span<const std::shared_ptr<ValueFile>> abandoned = {})
      : large_bytes_(options.large_value_size),
        abandoned_(abandoned),
        files_(cache, CodecFor(options, kLastLevel), options.write_buffer_size) {}

  // Puts references in place of those values. The new entries are good until the next call.
  absl::Status Move(std::string_view key, std::span<const Entry>& entries) {
    for (const Entry& entry : entries) {
      if (IsLarge(entry) || (!abandoned_.empty() && entry.is_ref())) [[unlikely]]
        return MoveSome(key, entries);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<ValueFiles> Finish() { return files_.Finish(); }

 private:
  // No reference is, as `kMinLargeValueBytes` is more than its size.
  bool IsLarge(const Entry& entry) const {
    return entry.value.size() >= large_bytes_ && entry.is_value() &&
           entry.payload().size() >= large_bytes_;
  }
  absl::Status MoveSome(std::string_view key, std::span<const Entry>& entries);

  const size_t large_bytes_;
  const std::span<const std::shared_ptr<ValueFile>> abandoned_;
  NewValueFiles files_;
  std::vector<Entry> moved_;
  std::deque<std::string> references_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_VALUE_MOVER_H_
