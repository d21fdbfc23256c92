// Where `Options` has the settings of the default family.

#include "siftdb/options.h"

namespace siftdb {
namespace {

// Calls `link` with each option of the default family, in both of its places.
template <typename Whole, typename Family, typename Link>
void ForEachOption(Whole& whole, Family& family, Link link) {
  link(whole.write_buffer_size, family.write_buffer_size);
  link(whole.filter_bits_per_key, family.filter.bits_per_key);
  link(whole.filter_false_positive_rate, family.filter.false_positive_rate);
  link(whole.filter_kind, family.filter.kind);
  link(whole.prefix_length, family.filter.prefix_length);
  link(whole.prefix_delimiter, family.filter.prefix_delimiter);
  link(whole.compression, family.compression);
  link(whole.last_level_compression, family.last_level_compression);
  link(whole.time_to_live, family.time_to_live);
  link(whole.merge_operator, family.merge_operator);
  link(whole.large_value_size, family.large_value_size);
}

}  // namespace

FamilyOptions DefaultFamilyOptions(const Options& options) {
  FamilyOptions family;
  ForEachOption(options, family, [](const auto& from, auto& to) { to = from; });
  return family;
}

void SetDefaultFamilyOptions(const FamilyOptions& family, Options& options) {
  ForEachOption(options, family, [](auto& to, const auto& from) { to = from; });
}

}  // namespace siftdb
