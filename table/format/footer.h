// The last bytes of a table, from which everything else is found:
//
//   | filter | index | properties | table id u64 | envelope |
//
// Each of the first three is a handle: offset u64, size u64.

#ifndef SIFTDB_TABLE_FORMAT_FOOTER_H_
#define SIFTDB_TABLE_FORMAT_FOOTER_H_

#include <string>
#include <string_view>

#include "table/format/block_frame.h"
#include "util/base/envelope.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kTableFormat = {"table footer", "siftdb.t", 2};

struct Footer {
  static constexpr size_t kBytes = 3 * sizeof(BlockHandle) + sizeof(TableId) + kEnvelopeBytes;
  static_assert(kBytes == 76);

  BlockHandle filter;  // of size 0 in a table without one
  BlockHandle index;
  BlockHandle properties;
  TableId id{};

  std::string Encode() const;

  // For a footer that starts at `offset`. Refuses handles that do not run, end to end, up to it.
  static absl::StatusOr<Footer> Decode(std::string_view bytes, uint64_t offset);

  bool operator==(const Footer&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_FOOTER_H_
