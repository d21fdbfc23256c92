// What a write did, which is what replicas and the append-only file get in place of the command. A
// replayed command could come out otherwise, since members expire by the clock. Changes need
// neither a clock nor a read. An RDB file holds a collection as the changes that build it.
//
//   effect   stamp before   stamp after   change...
//   change   flags   member   [value]   [deadline]   [deadline of the record that it replaces]

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_CHANGE_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_CHANGE_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/valkey/storage/layout.h"
#include "bindings/valkey/storage/stamp.h"

namespace siftdb::valkey {

// Of one command. It keeps an effect within what a server accepts as one argument.
inline constexpr size_t kMaxChangesBytes = size_t{255} << 20;

// It owns no bytes.
struct Change {
  std::string_view member;
  std::optional<Record> record = {};      // none if the member is removed
  std::optional<Deadline> replaces = {};  // none if the member was absent

  void AppendTo(std::string& changes) const;
};

// `InvalidArgument` if `changes` is malformed, after visiting those ahead of the flaw.
absl::Status ForEachChange(std::string_view changes, absl::FunctionRef<void(const Change&)> visit);

// It owns no bytes.
struct Effect {
  Stamp before;
  Stamp after;
  std::string_view changes;

  static absl::StatusOr<Effect> Decode(std::string_view encoded);
  std::string Encode() const;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_CHANGE_H_
