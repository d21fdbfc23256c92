#include "db/files/value_mover.h"

#include <algorithm>

#include "db/format/key_errors.h"
#include "siftdb/limits.h"
#include "table/read/block_access.h"
#include "util/base/status.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

static_assert(kMinLargeValueBytes > ValueRef::kBytes);

absl::Status ValueMover::MoveSome(std::string_view key, std::span<const Entry>& entries) {
  moved_.assign(entries.begin(), entries.end());
  references_.clear();
  for (Entry& entry : moved_) {
    std::string rescued;
    if (entry.is_ref()) {
      const auto file =
          std::ranges::find(abandoned_, entry.ref().address.origin, &ValueFile::origin);
      if (file == abandoned_.end()) continue;
      SIFTDB_RETURN_IF_ERROR(
          AboutKey((*file)->Read(key, entry.ref(), {}, BlockAccess(), rescued), key, {}));
    } else if (!IsLarge(entry)) {
      continue;
    }
    SIFTDB_ASSIGN_OR_RETURN(const ValueRef ref,
                            files_.Add(key, entry.is_ref() ? rescued : entry.payload()));
    entry = entry.Replaced(EntryKind::kValueRef, references_.emplace_back(ref.Encode()));
  }
  entries = moved_;
  return absl::OkStatus();
}

}  // namespace siftdb::internal
