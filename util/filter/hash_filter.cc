#include "util/filter/hash_filter.h"

#include "absl/strings/str_cat.h"
#include "util/base/coding.h"

namespace siftdb::internal {

std::string_view Name(FilterDesign design) {
  return design == FilterDesign::kBloom ? "bloom" : "ribbon";
}

double BitsForRate(FilterDesign design, double rate) {
  return design == FilterDesign::kBloom ? BloomBitsForRate(rate) : RibbonBitsForRate(rate);
}

HashFilter HashFilter::Build(FilterDesign design, HashPieces pieces, double bits_per_key,
                             uint64_t seed) {
  if (design == FilterDesign::kRibbon) return HashFilter(Ribbon::Build(pieces, bits_per_key, seed));
  Bloom filter(BloomShape::For(CountHashes(pieces), bits_per_key), seed);
  for (const std::vector<KeyHash>& piece : pieces) filter.Add(piece);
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
  return absl::UnimplementedError(
      absl::StrCat("unknown filter kind ", int{Raw(design)}, ": upgrade siftdb"));
}

std::string HashFilter::Encode() const {
  std::string out;
  AppendFixed(out, design());
  std::visit([&](const auto& filter) { filter.AppendTo(out); }, filter_);
  return out;
}

}  // namespace siftdb::internal
