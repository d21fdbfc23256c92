#include "util/base/compression.h"

#include <sched.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "absl/strings/str_cat.h"
#include "util/base/coding.h"

namespace siftdb::internal {
namespace {

// Snappy's densest element makes 64 bytes from 3.
constexpr size_t kMaxSnappyExpansion = 22;

// Snappy stores a length in 32 bits. Only many snapshots of one huge value come near that.
constexpr size_t kMaxCompressedInputBytes = size_t{1} << 31;

// Lends a Zstandard context, which costs more to make than a block does to compress. One spare is
// kept for each processor: one for each thread would grow with the host's threads, and be gone
// when a database in a static variable closes.
template <typename Context, Context* (*kCreate)(), size_t (*kFree)(Context*)>
class ContextLoan {
 public:
  ContextLoan() {
    if (context_ == nullptr) context_ = kCreate();
  }
  ContextLoan(const ContextLoan&) = delete;
  ContextLoan& operator=(const ContextLoan&) = delete;
  ~ContextLoan() { kFree(spare_.exchange(context_, std::memory_order_acq_rel)); }

  // Null if memory has run out.
  Context* get() const { return context_; }

 private:
  struct alignas(64) Slot {
    std::atomic<Context*> spare;
  };
  static inline constinit std::array<Slot, 64> slots_{};

  std::atomic<Context*>& spare_ = slots_[static_cast<size_t>(sched_getcpu()) % slots_.size()].spare;
  Context* context_ = spare_.exchange(nullptr, std::memory_order_acq_rel);
};

// These append `raw`, compressed, and perhaps some slack. They return the compressed size.
size_t AppendSnappy(std::string_view raw, std::string& out) {
  const size_t start = out.size();
  out.resize(start + snappy::MaxCompressedLength(raw.size()));
  size_t size = 0;
  snappy::RawCompress(raw.data(), raw.size(), &out[start], &size);
  return size;
}

std::optional<size_t> AppendZstd(std::string_view raw, std::string& out) {
  const ContextLoan<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx> context;
  if (context.get() == nullptr) return std::nullopt;
  const size_t start = out.size();
  out.resize(start + ZSTD_compressBound(raw.size()));
  const size_t size = ZSTD_compressCCtx(context.get(), &out[start], out.size() - start, raw.data(),
                                        raw.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) return std::nullopt;
  if (size * kMaxExpansion >= raw.size()) return size;

  const auto padding_bytes = static_cast<uint32_t>(raw.size() / kMaxExpansion - size);
  out.resize(start + size);
  AppendFixed(out, uint32_t{ZSTD_MAGIC_SKIPPABLE_START});
  AppendFixed(out, padding_bytes);
  out.append(padding_bytes, '\0');
  return out.size() - start;
}

absl::StatusOr<size_t> IfPossible(uint64_t claimed_bytes, size_t limit_bytes) {
  if (claimed_bytes <= std::min(limit_bytes, kMaxCompressedInputBytes)) return claimed_bytes;
  return absl::DataLossError("a compressed block claims an impossible size");
}

}  // namespace

Codec AppendCompressed(Codec wanted, std::string_view raw, std::string& out) {
  if (wanted != Codec::kNone && raw.size() <= kMaxCompressedInputBytes) {
    const size_t start = out.size();
    const size_t size = wanted == Codec::kSnappy ? AppendSnappy(raw, out)
                                                 : AppendZstd(raw, out).value_or(raw.size());
    const bool pays = size < raw.size() - raw.size() / 8;
    out.resize(start + (pays ? size : 0));
    if (pays) return wanted;
  }
  out.append(raw);
  return Codec::kNone;
}

absl::StatusOr<size_t> UncompressedSize(Codec codec, std::string_view stored) {
  switch (codec) {
    case Codec::kNone:
      return stored.size();
    case Codec::kSnappy: {
      size_t size = 0;
      const bool known = snappy::GetUncompressedLength(stored.data(), stored.size(), &size);
      return IfPossible(known ? size : UINT64_MAX, stored.size() * kMaxSnappyExpansion);
    }
    case Codec::kZstd:
      // Its answers for a bad or sizeless frame are the two largest integers.
      return IfPossible(ZSTD_getFrameContentSize(stored.data(), stored.size()),
                        stored.size() * kMaxExpansion);
  }
  return absl::UnimplementedError(
      absl::StrCat("unknown compression codec ", int{Raw(codec)}, ": upgrade siftdb"));
}

absl::Status Uncompress(Codec codec, std::string_view stored, std::span<char> raw) {
  bool whole = true;
  switch (codec) {
    case Codec::kNone:
      StoreBytes(raw.data(), stored);
      break;
    case Codec::kSnappy:
      whole = snappy::RawUncompress(stored.data(), stored.size(), raw.data());
      break;
    case Codec::kZstd: {
      const ContextLoan<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx> context;
      if (context.get() == nullptr) return absl::ResourceExhaustedError("no memory to uncompress");
      whole = ZSTD_decompressDCtx(context.get(), raw.data(), raw.size(), stored.data(),
                                  stored.size()) == raw.size();
      break;
    }
  }
  return whole ? absl::OkStatus() : absl::DataLossError("a block does not uncompress");
}

}  // namespace siftdb::internal
