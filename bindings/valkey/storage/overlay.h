// The writes to a copy that is still being filled. They stay in memory, where they hide what the
// original says, and are stored once the original has been. Writing them at once would let the
// filling overwrite them, and waiting for it would hold the server. For one thread, or for readers.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_OVERLAY_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_OVERLAY_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bindings/valkey/storage/change_batch.h"
#include "bindings/valkey/storage/layout.h"

namespace siftdb::valkey {

class Overlay {
 public:
  // No record if the member was removed.
  using Records = std::map<std::string_view, std::optional<Record>>;

  // All or nothing.
  absl::Status Add(std::string_view changes, Tallies tallies);

  const Records& records() const { return records_; }
  // The changes of each write, oldest first.
  std::span<const std::shared_ptr<const std::string>> log() const { return log_; }
  size_t log_bytes() const { return log_bytes_; }

  // What these writes add to the tallies that are due at `now`.
  int64_t MembersDue(Deadline now) const;

 private:
  std::vector<std::shared_ptr<const std::string>> log_;  // owns the bytes of `records_`
  size_t log_bytes_ = 0;
  Records records_;
  Tallies tallies_;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_OVERLAY_H_
