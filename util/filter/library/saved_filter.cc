#include "util/filter/library/saved_filter.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "siftdb/filter.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// By their stored numbers. The first two are numbered as in a table.
constexpr std::array<std::string_view, 6> kSavedKinds = {"",
                                                         BloomFilter::kKind,
                                                         RibbonFilter::kKind,
                                                         CountingBloomFilter::kKind,
                                                         CuckooFilter::kKind,
                                                         ScalableBloomFilter::kKind};

}  // namespace

std::string StartSavedFilter(const Filter& filter) {
  constexpr size_t kMostHeaderBytes = 1024;
  std::string out;
  out.reserve(kMostHeaderBytes + filter.size_bytes() + kEnvelopeBytes);
  AppendFixed(out, static_cast<uint8_t>(std::ranges::find(kSavedKinds, filter.kind()) -
                                        kSavedKinds.begin()));
  return out;
}

std::string_view ClaimedKind(std::string_view bytes) {
  const auto number = ByteReader(bytes).Fixed<uint8_t>();
  return number < kSavedKinds.size() ? kSavedKinds[number] : "";
}

absl::StatusOr<ByteReader> OpenSavedFilter(std::string_view bytes, std::string_view kind) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view payload, OpenEnvelope(bytes, kSavedFilterFormat));
  ByteReader reader(payload);
  const int number = reader.Fixed<uint8_t>();
  if (!reader.ok()) return absl::DataLossError("the filter is malformed");
  const std::string_view found = ClaimedKind(payload);
  if (found.empty()) {
    return absl::UnimplementedError(
        absl::StrCat("unknown filter kind ", number, ": upgrade siftdb"));
  }
  if (found != kind) {
    return absl::InvalidArgumentError(
        absl::StrCat("this is a ", ToAbsl(found), " filter, not a ", ToAbsl(kind), " filter"));
  }
  return reader;
}

}  // namespace siftdb::internal
