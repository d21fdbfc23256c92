// What `Filter::Save` puts around a filter's own bytes:
//
//   | kind u8 | capacity u64, unless the filter keeps its own count | the filter | envelope |

#ifndef SIFTDB_UTIL_FILTER_LIBRARY_SAVED_FILTER_H_
#define SIFTDB_UTIL_FILTER_LIBRARY_SAVED_FILTER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "siftdb/filter/filter.h"
#include "util/base/coding.h"
#include "util/base/envelope.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kSavedFilterFormat = {"filter", "siftdb.f", 1};

// The kind, with room reserved for the rest.
std::string StartSavedFilter(const Filter& filter);

template <typename Structure>
std::string SaveFilter(const Filter& filter, const Structure& structure,
                       std::optional<uint64_t> capacity = std::nullopt) {
  std::string out = StartSavedFilter(filter);
  if (capacity) AppendFixed(out, *capacity);
  structure.AppendTo(out);
  return CloseEnvelope(std::move(out), kSavedFilterFormat);
}

// The kind that `bytes` claim to be, or nothing. Checks no more than that.
std::string_view ClaimedKind(std::string_view bytes);

// What follows the kind, once the envelope is checked and the kind found to be `kind`.
absl::StatusOr<ByteReader> OpenSavedFilter(std::string_view bytes, std::string_view kind);

// The rest of `reader`, as a `Structure`.
template <typename Structure>
absl::StatusOr<Structure> ReadStructure(ByteReader reader) {
  std::optional<Structure> structure = Structure::Read(reader);
  if (!structure || !reader.finished()) return absl::DataLossError("the filter is malformed");
  return *std::move(structure);
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_LIBRARY_SAVED_FILTER_H_
