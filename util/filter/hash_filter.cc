#include "util/filter/hash_filter.h"

#include <cmath>
#include <optional>

#include "absl/strings/str_cat.h"
#include "util/base/coding.h"

namespace siftdb::internal {

std::string_view Name(FilterDesign design) {
  if (design == FilterDesign::kFuse) return "fuse";
  return design == FilterDesign::kBloom ? "bloom" : "ribbon";
}

double BitsForRate(FilterDesign design, double rate) {
  if (design == FilterDesign::kBloom) return BloomBitsForRate(rate);
  // At a higher rate the bits are too few for a fuse filter.
  const bool is_fuse = design == FilterDesign::kFuse && rate < std::ldexp(1, -FuseProbe::kHeadBits);
  return is_fuse ? FuseBitsForRate(rate) : RibbonBitsForRate(rate);
}

HashFilter HashFilter::Build(FilterDesign design, HashPieces pieces, double bits_per_key,
                             uint64_t seed) {
  if (design == FilterDesign::kFuse) {
    if (std::optional<Fuse> fuse = Fuse::Build(pieces, bits_per_key, seed))
      return HashFilter(*std::move(fuse));
  }
  if (design != FilterDesign::kBloom) return HashFilter(Ribbon::Build(pieces, bits_per_key, seed));
  Bloom filter(BloomShape::For(CountHashes(pieces), bits_per_key), seed);
  for (const HashPiece piece : pieces) filter.Add(piece);
  return HashFilter(std::move(filter));
}

absl::StatusOr<HashFilter> HashFilter::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  const auto finish = [&](auto filter) -> absl::StatusOr<HashFilter> {
    if (!filter || !reader.finished()) return absl::DataLossError("the filter is malformed");
    return HashFilter(*std::move(filter));
  };
  const auto design = reader.Fixed<FilterDesign>();
  if (design == FilterDesign::kBloom || !reader.ok()) return finish(Bloom::Read(reader));
  if (design == FilterDesign::kRibbon) return finish(Ribbon::Read(reader));
  if (design == FilterDesign::kFuse) return finish(Fuse::Read(reader));
  return absl::UnimplementedError(
      absl::StrCat("unknown filter kind ", int{Raw(design)}, ": upgrade siftdb"));
}

FilterDesign HashFilter::design() const {
  if (fuse() != nullptr) return FilterDesign::kFuse;
  return bloom() != nullptr ? FilterDesign::kBloom : FilterDesign::kRibbon;
}

std::string HashFilter::Encode() const {
  std::string out;
  AppendFixed(out, design());
  std::visit([&](const auto& filter) { filter.AppendTo(out); }, filter_);
  return out;
}

}  // namespace siftdb::internal
