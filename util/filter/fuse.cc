#include "util/filter/fuse.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "util/filter/fuse_solver.h"

namespace siftdb::internal {
namespace {

constexpr int kMaxAttempts = 4;
constexpr uint32_t kLineCells = 1U << FuseShape::kMinSegmentBits;

// Both are fitted to trials, so that about one first attempt in twenty fails. Short segments vary
// more in their load, and one that is overloaded stops the peeling. Long ones waste more at the
// ends.
int SegmentBitsFor(double keys) {
  return static_cast<int>(std::clamp<double>(
      0.68 * std::log2(keys) - 0.7, FuseShape::kMinSegmentBits, FuseShape::kMaxSegmentBits));
}
double CellsPerKeyFor(double keys) { return 1.042 + 4.4 * std::pow(keys, -0.36); }

std::optional<FuseShape> ShapeOf(int segment_bits, uint64_t segment_count) {
  if (segment_bits < FuseShape::kMinSegmentBits || segment_bits > FuseShape::kMaxSegmentBits ||
      segment_count < FuseShape::kSegmentsPerKey ||
      segment_count > std::numeric_limits<uint32_t>::max() >> segment_bits)
    return std::nullopt;
  const auto starts = static_cast<uint32_t>(segment_count - (FuseShape::kSegmentsPerKey - 1));
  return FuseShape{.segment_cells = 1U << segment_bits, .start_cells = starts << segment_bits};
}

// Spreads `tail_bits` on average over the cells, rounding to whole lines of heads.
FuseProbe LayoutOf(FuseShape shape, double tail_bits, uint64_t seed) {
  tail_bits = std::min<double>(tail_bits, FuseProbe::kMaxTailBits);
  const double narrow_share = std::ceil(tail_bits) - tail_bits;
  const double narrow_cells =
      std::min<double>(narrow_share * static_cast<double>(shape.cell_count()), shape.start_cells);
  return {.seed = seed,
          .shape = shape,
          .narrow_cells = static_cast<uint32_t>(std::ceil(narrow_cells / kLineCells)) * kLineCells,
          .tail_bits = static_cast<uint32_t>(std::ceil(tail_bits))};
}

size_t BytesOf(const FuseProbe& layout) {
  const size_t cells = layout.shape.cell_count();
  return cells + (layout.TailBitsBefore(cells) + 7) / 8;
}

}  // namespace

double FuseBitsForRate(double rate) {
  const double width = std::ceil(-std::log2(rate));
  const double narrow_share = std::clamp(rate * std::exp2(width) - 1, 0.0, 1.0);
  // No key starts in the last two segments, so narrow keys are a larger share than narrow cells.
  constexpr double kSpareBits = 0.08;
  return (width - narrow_share + kSpareBits) * Fuse::kMaxCellsPerKey;
}

std::optional<Fuse> Fuse::Build(HashPieces pieces, double bits_per_key, uint64_t seed) {
  const auto keys = static_cast<double>(CountHashes(pieces));
  if (keys == 0) return std::nullopt;
  const int segment_bits = SegmentBitsFor(keys);
  const auto fewest_segments =
      static_cast<uint64_t>(std::ceil(std::ldexp(keys * CellsPerKeyFor(keys), -segment_bits)));
  // Each attempt has a new seed and one more segment. The bits stay, so the cells get narrower.
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt, seed += kDrawMultiplier) {
    const std::optional<FuseShape> shape = ShapeOf(segment_bits, fewest_segments + attempt);
    if (!shape.has_value()) break;
    const double cells_per_key = static_cast<double>(shape->cell_count()) / keys;
    const double tail_bits = bits_per_key / cells_per_key - FuseProbe::kHeadBits;
    if (cells_per_key > kMaxCellsPerKey || tail_bits < 0) break;
    FuseSolver solver(*shape);
    if (!solver.Solve(pieces, seed)) continue;
    Fuse filter(LayoutOf(*shape, tail_bits, seed));
    filter.SetCells(solver);
    return filter;
  }
  return std::nullopt;
}

Fuse::Fuse(const FuseProbe& layout, std::string_view cells)
    : probe_(layout), cells_(AlignedBuffer::Filled(BytesOf(layout) + sizeof(uint64_t), cells)) {
  probe_.heads = reinterpret_cast<const uint8_t*>(cells_.data());
}

void Fuse::SetCells(const FuseSolver& solver) {
  const FuseProbe layout = probe_;  // which the writes cannot change, so it stays in registers
  char* const heads = cells_.data();
  char* tails = heads + layout.shape.cell_count();
  uint64_t pending = 0;
  uint32_t pending_bits = 0;
  for (size_t cell = 0; cell < layout.shape.cell_count(); ++cell) {
    const uint32_t value = solver.Cell(cell);
    const uint32_t bits = layout.TailBitsOf(cell);
    heads[cell] = static_cast<char>(value);
    pending |= uint64_t{value >> FuseProbe::kHeadBits & ((1U << bits) - 1)} << pending_bits;
    pending_bits += bits;
    if (pending_bits >= 32) {
      tails = StoreFixed(tails, static_cast<uint32_t>(pending));
      pending >>= 32;
      pending_bits -= 32;
    }
  }
  StoreFixed(tails, static_cast<uint32_t>(pending));
}

void Fuse::AppendTo(std::string& out) const {
  const FuseShape& shape = probe_.shape;
  AppendFixed(out, static_cast<uint8_t>(std::countr_zero(shape.segment_cells)));
  AppendFixed(out, static_cast<uint8_t>(probe_.tail_bits));
  AppendFixed(out, static_cast<uint32_t>(shape.cell_count() / shape.segment_cells));
  AppendFixed(out, probe_.narrow_cells);
  AppendFixed(out, probe_.seed);
  out.append(cells_.data(), size_bytes());
}

std::optional<Fuse> Fuse::Read(ByteReader& reader) {
  FuseProbe layout;
  const auto segment_bits = reader.Fixed<uint8_t>();
  layout.tail_bits = reader.Fixed<uint8_t>();
  const std::optional<FuseShape> shape = ShapeOf(segment_bits, reader.Fixed<uint32_t>());
  layout.narrow_cells = reader.Fixed<uint32_t>();
  layout.seed = reader.Fixed<uint64_t>();
  if (!shape.has_value() || layout.tail_bits > FuseProbe::kMaxTailBits ||
      layout.narrow_cells % kLineCells != 0 ||
      layout.narrow_cells > (layout.tail_bits > 0 ? shape->start_cells : 0))
    return std::nullopt;
  layout.shape = *shape;
  const std::string_view cells = reader.Bytes(BytesOf(layout));
  if (!reader.ok()) return std::nullopt;
  return Fuse(layout, cells);
}

size_t Fuse::size_bytes() const { return BytesOf(probe_); }

// A key with a bit fewer is twice as likely to pass.
double Fuse::ExpectedRate() const {
  const double narrow_share = static_cast<double>(probe_.narrow_cells) / probe_.shape.start_cells;
  return std::ldexp(1 + narrow_share, -FuseProbe::kHeadBits - static_cast<int>(probe_.tail_bits));
}

}  // namespace siftdb::internal
