#include "util/filter/ribbon.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/filter/ribbon_solver.h"

namespace siftdb::internal {
namespace {

// Larger shards need more attempts; smaller ones spend more on spare slots and the directory.
constexpr size_t kKeysPerShard = 768;
constexpr double kDirectoryBitsPerKey = 32.0 / kKeysPerShard;
// Measured, and rounded up.
constexpr double kSlotsPerKey = 1.022;

// As an average over the keys.
double ColumnsFor(double bits_per_key) {
  return std::clamp<double>((bits_per_key - kDirectoryBitsPerKey) / kSlotsPerKey, 0.5, kMaxColumns);
}

// A key with a column fewer is twice as likely to pass.
double RateOf(int columns, double narrow_share) { return std::ldexp(1 + narrow_share, -columns); }

// In groups: the windows that start before group g of a shard are those centred before g + this.
constexpr double kCentreOffset = static_cast<double>(RibbonRow::kSlotsBeforeCentre) / kGroupSlots;

// How many of a shard's groups may be narrow, if at most `share` of its keys are to start in them.
uint32_t NarrowGroupsFor(double share, uint32_t group_count) {
  if (share >= 1) return group_count;
  return static_cast<uint32_t>(
      std::clamp<double>(share * group_count - kCentreOffset, 0, group_count - kWindowGroups));
}

// The share of a shard's keys that start in its first `groups` groups.
double ShareStartingIn(uint32_t groups, uint32_t group_count) {
  if (groups > group_count - kWindowGroups) return 1;
  return groups == 0 ? 0 : (groups + kCentreOffset) / group_count;
}

}  // namespace

double RibbonBitsForRate(double rate) {
  const double columns = std::clamp<double>(std::ceil(-std::log2(rate)), 1, kMaxColumns);
  const double narrow_share = std::clamp(rate * std::exp2(columns) - 1, 0.0, 1.0);
  // The last term keeps rounding from putting the rate just over.
  return (columns - narrow_share) * kSlotsPerKey + kDirectoryBitsPerKey + 1e-9;
}

size_t Ribbon::BytesFor(uint64_t key_count, double bits_per_key) {
  const auto keys = static_cast<double>(key_count);
  const double slots = std::max<double>(keys * kSlotsPerKey, kWindowGroups * kGroupSlots);
  return static_cast<size_t>(
      std::ceil((slots * ColumnsFor(bits_per_key) + keys * kDirectoryBitsPerKey) / 8));
}

Ribbon Ribbon::Build(HashPieces pieces, double bits_per_key, uint64_t seed) {
  const DrawShards shards(pieces, seed, kKeysPerShard);
  const double columns = ColumnsFor(bits_per_key);
  Ribbon filter;
  filter.probe_.seed = seed;
  filter.key_count_ = shards.draw_count();
  filter.probe_.columns = static_cast<uint8_t>(std::ceil(columns));
  const double narrow_shards = (filter.probe_.columns - columns) * shards.shard_count();

  RibbonSolver solver(static_cast<int>(filter.probe_.columns));
  std::string words;
  words.reserve(BytesFor(shards.draw_count(), bits_per_key));
  filter.bounds_.reserve(shards.shard_count() + 1);
  for (uint32_t shard = 0; shard < shards.shard_count(); ++shard) {
    const uint32_t first = filter.bounds_.back();
    const uint32_t group_count = solver.Solve(shards[shard]);
    filter.bounds_.push_back(first + group_count);
    filter.probe_.narrow_groups += NarrowGroupsFor(narrow_shards - shard, group_count);

    words.resize(filter.OffsetOf(first + group_count));
    char* out = words.data() + filter.OffsetOf(first);
    for (uint32_t group = 0; group < group_count; ++group) {
      for (int column = 0, end = filter.ColumnsOf(first + group); column < end; ++column) {
        out = StoreFixed(out, solver.Word(group, column));
      }
    }
  }
  filter.SetWords(words);
  return filter;
}

void Ribbon::SetWords(std::string_view words) {
  const std::string_view narrow = words.substr(0, OffsetOf(probe_.narrow_groups));
  const std::string_view wide = words.substr(narrow.size());
  const size_t wide_bytes = probe_.columns * sizeof(uint16_t);
  const size_t cut_bytes = wide_bytes - sizeof(uint16_t);
  words_ = AlignedBuffer(words.size() + RibbonProbe::kCutGroups * cut_bytes + sizeof(Lanes));
  char* out = StoreBytes(words_.data(), narrow);
  for (size_t group = 0; group < RibbonProbe::kCutGroups; ++group, out += cut_bytes) {
    std::fill_n(out, cut_bytes, 0);
    if (group * wide_bytes < wide.size()) wide.copy(out, cut_bytes, group * wide_bytes);
  }
  std::fill_n(StoreBytes(out, wide), sizeof(Lanes), 0);
  probe_.wide_groups = out;
  probe_.bounds = bounds_.data();
  probe_.shard_count = shard_count();
}

void Ribbon::AppendTo(std::string& out) const {
  AppendFixed(out, static_cast<uint8_t>(probe_.columns));
  AppendFixed(out, probe_.narrow_groups);
  AppendFixed(out, key_count_);
  AppendFixed(out, probe_.seed);
  AppendFixed(out, shard_count());
  for (const uint32_t end : std::span(bounds_).subspan(1)) AppendFixed(out, end);
  const size_t narrow_bytes = OffsetOf(probe_.narrow_groups);
  out.append(words_.data(), narrow_bytes);
  out.append(probe_.wide_groups, OffsetOf(bounds_.back()) - narrow_bytes);
}

std::optional<Ribbon> Ribbon::Read(ByteReader& reader) {
  Ribbon filter;
  filter.probe_.columns = reader.Fixed<uint8_t>();
  filter.probe_.narrow_groups = reader.Fixed<uint32_t>();
  filter.key_count_ = reader.Fixed<uint64_t>();
  filter.probe_.seed = reader.Fixed<uint64_t>();
  ByteReader ends(reader.Bytes(reader.Fixed<uint32_t>() * sizeof(uint32_t)));
  if (ends.empty() || filter.probe_.columns < 1 || filter.probe_.columns > kMaxColumns)
    return std::nullopt;

  filter.bounds_.reserve(ends.remaining() / sizeof(uint32_t) + 1);
  while (!ends.empty()) {
    const auto end = ends.Fixed<uint32_t>();
    if (end < uint64_t{filter.bounds_.back()} + kWindowGroups) return std::nullopt;
    filter.bounds_.push_back(end);
  }
  const std::string_view words = reader.Bytes(filter.OffsetOf(filter.bounds_.back()));
  if (!reader.ok() || filter.probe_.narrow_groups > filter.bounds_.back()) return std::nullopt;
  filter.SetWords(words);
  return filter;
}

double Ribbon::ExpectedRate() const {
  double narrow_shards = 0;
  for (uint32_t shard = 0; shard < shard_count() && bounds_[shard] < probe_.narrow_groups;
       ++shard) {
    narrow_shards += ShareStartingIn(probe_.narrow_groups - bounds_[shard], GroupsIn(shard));
  }
  return RateOf(static_cast<int>(probe_.columns), narrow_shards / shard_count());
}

}  // namespace siftdb::internal
