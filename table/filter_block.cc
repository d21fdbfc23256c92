#include "table/filter_block.h"

#include "absl/strings/str_cat.h"
#include "util/coding.h"

namespace siftdb::internal {
namespace {

enum class FilterKind : uint8_t { kBloom = 1 };

}  // namespace

std::string EncodeFilterBlock(const Bloom& filter) {
  std::string out;
  AppendFixed(out, FilterKind::kBloom);
  AppendFixed(out, filter.shape().probes);
  AppendFixed(out, filter.shape().lines_per_key);
  AppendFixed(out, filter.shape().line_count);
  AppendFixed(out, filter.seed());
  out.append(filter.bits());
  return out;
}

absl::StatusOr<Bloom> DecodeFilterBlock(std::string_view bytes) {
  ByteReader reader(bytes);
  if (const auto kind = reader.Fixed<FilterKind>(); reader.ok() && kind != FilterKind::kBloom) {
    return absl::UnimplementedError(
        absl::StrCat("unknown filter kind ", int{Raw(kind)}, ": upgrade siftdb"));
  }
  BloomShape shape;
  shape.probes = reader.Fixed<uint8_t>();
  shape.lines_per_key = reader.Fixed<uint8_t>();
  shape.line_count = reader.Fixed<uint32_t>();
  const auto seed = reader.Fixed<uint64_t>();
  const std::string_view bits = reader.Bytes(shape.size_bytes());
  if (!reader.finished() || !shape.valid()) return absl::DataLossError("the filter is malformed");
  return Bloom(shape, seed, bits);
}

}  // namespace siftdb::internal
