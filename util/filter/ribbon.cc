#include "util/filter/ribbon.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/base/prefetch.h"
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
  filter.seed_ = seed;
  filter.key_count_ = shards.draw_count();
  filter.columns_ = static_cast<uint8_t>(std::ceil(columns));
  const double narrow_shards = (filter.columns_ - columns) * shards.shard_count();

  RibbonSolver solver(filter.columns_);
  std::string words;
  words.reserve(BytesFor(shards.draw_count(), bits_per_key));
  filter.bounds_.reserve(shards.shard_count() + 1);
  for (uint32_t shard = 0; shard < shards.shard_count(); ++shard) {
    const uint32_t first = filter.bounds_.back();
    const uint32_t group_count = solver.Solve(shards[shard]);
    filter.bounds_.push_back(first + group_count);
    filter.narrow_groups_ += NarrowGroupsFor(narrow_shards - shard, group_count);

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
  words_ = AlignedBuffer(words.size() + sizeof(Lanes));
  std::fill_n(StoreBytes(words_.data(), words), sizeof(Lanes), 0);
}

void Ribbon::AppendTo(std::string& out) const {
  AppendFixed(out, columns_);
  AppendFixed(out, narrow_groups_);
  AppendFixed(out, key_count_);
  AppendFixed(out, seed_);
  AppendFixed(out, shard_count());
  for (const uint32_t end : std::span(bounds_).subspan(1)) AppendFixed(out, end);
  out.append(words());
}

std::optional<Ribbon> Ribbon::Read(ByteReader& reader) {
  Ribbon filter;
  filter.columns_ = reader.Fixed<uint8_t>();
  filter.narrow_groups_ = reader.Fixed<uint32_t>();
  filter.key_count_ = reader.Fixed<uint64_t>();
  filter.seed_ = reader.Fixed<uint64_t>();
  ByteReader ends(reader.Bytes(reader.Fixed<uint32_t>() * sizeof(uint32_t)));
  if (ends.empty() || filter.columns_ < 1 || filter.columns_ > kMaxColumns) return std::nullopt;

  filter.bounds_.reserve(ends.remaining() / sizeof(uint32_t) + 1);
  while (!ends.empty()) {
    const auto end = ends.Fixed<uint32_t>();
    if (end < uint64_t{filter.bounds_.back()} + kWindowGroups) return std::nullopt;
    filter.bounds_.push_back(end);
  }
  const std::string_view words = reader.Bytes(filter.OffsetOf(filter.bounds_.back()));
  if (!reader.ok() || filter.narrow_groups_ > filter.bounds_.back()) return std::nullopt;
  filter.SetWords(words);
  return filter;
}

inline RibbonRow Ribbon::RowOf(KeyHash hash) const {
  const uint64_t draw = FirstDraw(hash, seed_);
  const uint32_t shard = Pick(draw, shard_count());
  RibbonRow row = RibbonRow::For(draw, GroupsIn(shard));
  row.first_group += bounds_[shard];
  return row;
}

void Ribbon::Prefetch(KeyHash hash) const {
  const uint32_t group = RowOf(hash).first_group;
  PrefetchLine(words_.data() + OffsetOf(group));
  PrefetchLine(words_.data() + OffsetOf(group + kWindowGroups - 1) + sizeof(Lanes) - 1);
}

bool Ribbon::MayContain(KeyHash hash) const {
  using Counts = int16_t __attribute__((vector_size(sizeof(Lanes))));
  constexpr Counts kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7};

  const RibbonRow row = RowOf(hash);
  const int columns = ColumnsOf(row.first_group);
  for (int column = 0; column < columns; column += kLaneCount) {
    const char* const words = words_.data() + column * sizeof(uint16_t);
    const auto lanes = [&](int group) {
      return LoadLanes(words + OffsetOf(row.first_group + group));
    };
    const Lanes mismatches = row.Mismatches({lanes(0), lanes(1), lanes(2), lanes(3)}, column);
    const auto used = std::bit_cast<Lanes>(kLaneNumbers < static_cast<int16_t>(columns - column));
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(mismatches & used);
    if ((halves[0] | halves[1]) != 0) [[likely]]
      return false;
  }
  return true;
}

double Ribbon::ExpectedRate() const {
  double narrow_shards = 0;
  for (uint32_t shard = 0; shard < shard_count() && bounds_[shard] < narrow_groups_; ++shard) {
    narrow_shards += ShareStartingIn(narrow_groups_ - bounds_[shard], GroupsIn(shard));
  }
  return RateOf(columns_, narrow_shards / shard_count());
}

}  // namespace siftdb::internal
