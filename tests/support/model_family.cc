#include "tests/support/model_family.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace siftdb::test {

std::string ModelFamily::KnownKey(ModelGenerator& random) const {
  const size_t count = written_keys.size();
  const size_t window = random.OneIn(3) ? std::min<size_t>(count, 200) : count;
  return written_keys[count - 1 - random.Below(window)];
}

std::string ModelFamily::AnyKey(ModelGenerator& random) const {
  if (random.OneIn(5)) return random.Key();
  return random.OneIn(4) ? random.KeyNear(KnownKey(random)) : KnownKey(random);
}

ReadOptions ModelFamily::AnyBounds(ModelGenerator& random) const {
  const std::string one = AnyKey(random);
  return random.Bounds(one, random.OneIn(4) ? random.KeyNear(one) : AnyKey(random));
}

std::string ModelFamily::AnyValue(ModelGenerator& random) const {
  if (contents.merge_operator() != ModelOperator::kCounter) return random.Value();
  if (random.OneIn(20)) return std::to_string(std::numeric_limits<int64_t>::max());
  if (random.OneIn(20)) return std::to_string(std::numeric_limits<int64_t>::min());
  return std::to_string(static_cast<int64_t>(random.Below(2001)) - 1000);
}

ModelChange ModelFamily::AnyWriteTo(std::string key, ModelGenerator& random) const {
  const bool merge = contents.merge_operator() != ModelOperator::kNone && random.OneIn(2);
  return {merge ? ModelChange::Kind::kMerge : ModelChange::Kind::kPut, std::move(key),
          AnyValue(random)};
}

std::chrono::milliseconds AnyTimeToLive(ModelGenerator& random) {
  return std::chrono::milliseconds(1 + random.Below(random.OneIn(2) ? 8 : 300));
}

FilterOptions AnyFilterOptions(ModelGenerator& random) {
  constexpr std::array kBits = {0.0, 0.5, 3.0, 7.0, 10.0, 10.0, 20.0, kMaxFilterBitsPerKey};
  constexpr std::array kRates = {0.9, 0.1, 0.01, kMinFalsePositiveRate};
  constexpr std::array kPrefixLengths = {1, 2, 4, 5, 7, 14, 71};
  constexpr std::array kDelimiters = {'/', '/', '/', '\0', '\xff'};
  FilterOptions filter = {.bits_per_key = kBits[random.Below(kBits.size())],
                          .kind = static_cast<FilterKind>(random.Below(4)),
                          .prefix_length = 0};
  if (random.OneIn(5)) filter.false_positive_rate = kRates[random.Below(kRates.size())];
  if (random.OneIn(3)) {
    filter.prefix_length = kPrefixLengths[random.Below(kPrefixLengths.size())];
  } else if (random.OneIn(2)) {
    filter.prefix_delimiter = kDelimiters[random.Below(kDelimiters.size())];
  }
  return filter;
}

Compression AnyCompression(ModelGenerator& random) {
  return static_cast<Compression>(random.Below(3));
}

FamilyOptions AnyFamilyOptions(ModelOperator merge_operator, ModelGenerator& random) {
  FamilyOptions options = {
      .write_buffer_size = kMinWriteBufferBytes << (random.OneIn(4) ? random.Below(11) : 0),
      .filter = AnyFilterOptions(random),
      .compression = AnyCompression(random),
      .last_level_compression = std::nullopt,
      .time_to_live = kForever,
      .merge_operator = NewMergeOperator(merge_operator)};
  if (random.OneIn(2)) options.last_level_compression = AnyCompression(random);
  if (random.OneIn(4)) options.time_to_live = AnyTimeToLive(random);
  constexpr std::array<size_t, 4> kLargeValueSizes = {kMinLargeValueBytes, 300, 4096, SIZE_MAX};
  options.large_value_size = kLargeValueSizes[random.Below(kLargeValueSizes.size())];
  return options;
}

}  // namespace siftdb::test
