// A table's filter as stored. It describes itself, so it is used whatever the reader's options:
//
//   | kind u8 | probes u8 | lines per key u8 | line count u32 | seed u64 | lines of 64 bytes |

#ifndef SIFTDB_TABLE_FILTER_BLOCK_H_
#define SIFTDB_TABLE_FILTER_BLOCK_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "util/filter/bloom.h"

namespace siftdb::internal {

std::string EncodeFilterBlock(const Bloom& filter);
absl::StatusOr<Bloom> DecodeFilterBlock(std::string_view bytes);

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FILTER_BLOCK_H_
