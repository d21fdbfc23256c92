#include "table/blob/value_record.h"

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "absl/container/inlined_vector.h"
#include "siftdb/limits.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

constexpr size_t kMaxReadBytes = size_t{1} << 20;

size_t ChunkListBytes(uint64_t value_bytes) {
  return (value_bytes + kValueChunkBytes - 1) / kValueChunkBytes * kChunkEntryBytes;
}

struct Chunk {
  uint64_t offset;  // in the record
  uint32_t stored_bytes;
  Codec codec;
  uint64_t checksum;
};

class RecordReader {
 public:
  explicit RecordReader(const ValueRecord& record)
      : record_(record), ref_(record.ref), list_bytes_(ChunkListBytes(ref_.size_bytes)) {}

  absl::Status Read(ValuePart part, std::string& out) {
    if (ref_.size_bytes > kMaxValueBytes || ref_.stored_bytes < list_bytes_ ||
        ref_.stored_bytes - list_bytes_ > ref_.size_bytes)
      return Damage("the reference to a value is malformed", 0);
    const bool is_whole = part.size_bytes == ref_.size_bytes;
    if (is_whole && !IsCompressed(ref_)) return ReadInPlace(out);

    const bool fits_one_read = is_whole && ref_.stored_bytes <= kMaxReadBytes;
    SIFTDB_RETURN_IF_ERROR(Fetch(fits_one_read ? 0 : chunks_end(), ref_.stored_bytes));
    SIFTDB_RETURN_IF_ERROR(DecodeList(window_));
    out.resize(part.size_bytes);
    if (out.empty()) return absl::OkStatus();
    const size_t last = (part.offset + part.size_bytes - 1) / kValueChunkBytes;
    const uint64_t wanted_end = chunks_[last].offset + chunks_[last].stored_bytes;
    for (size_t i = part.offset / kValueChunkBytes; i <= last; ++i) {
      const Chunk& chunk = chunks_[i];
      if (chunk.offset < window_start_ ||
          chunk.offset + chunk.stored_bytes > window_start_ + window_.size())
        SIFTDB_RETURN_IF_ERROR(
            Fetch(chunk.offset, std::min(wanted_end, chunk.offset + kMaxReadBytes)));
      SIFTDB_RETURN_IF_ERROR(Unpack(i, part, out));
    }
    return absl::OkStatus();
  }

 private:
  uint64_t chunks_end() const { return ref_.stored_bytes - list_bytes_; }
  size_t RawBytes(size_t chunk) const {
    return std::min(kValueChunkBytes, ref_.size_bytes - chunk * kValueChunkBytes);
  }

  // With nothing compressed, the record is the value and then the list.
  absl::Status ReadInPlace(std::string& out) {
    out.resize(ref_.stored_bytes);
    SIFTDB_RETURN_IF_ERROR(FetchInto(out, 0));
    SIFTDB_RETURN_IF_ERROR(DecodeList(window_));
    for (const Chunk& chunk : chunks_) SIFTDB_RETURN_IF_ERROR(Checked(chunk).status());
    out.resize(ref_.size_bytes);
    return absl::OkStatus();
  }

  absl::Status Fetch(uint64_t begin, uint64_t end) {
    const size_t size = end - begin;
    if (size <= small_.size()) return FetchInto({small_.data(), size}, begin);
    large_ = std::make_unique_for_overwrite<char[]>(size);
    return FetchInto({large_.get(), size}, begin);
  }

  absl::Status FetchInto(std::span<char> buffer, uint64_t begin) {
    window_start_ = begin;
    window_ = {buffer.data(), buffer.size()};
    SIFTDB_ASSIGN_OR_RETURN(const size_t count,
                            record_.file.ReadAt(record_.position + begin, buffer));
    return count == window_.size() ? absl::OkStatus()
                                   : Damage("the file ends inside a value", begin + count);
  }

  // `bytes` end where the record does.
  absl::Status DecodeList(std::string_view bytes) {
    const std::string_view list = bytes.substr(bytes.size() - list_bytes_);
    if (Checksum(list, Raw(HashKey(record_.key))) != ref_.checksum)
      return Damage("a value is damaged, or is not the one that the key refers to", chunks_end());
    uint64_t offset = 0;
    bool sound = true;
    for (ByteReader reader(list); !reader.empty(); offset += chunks_.back().stored_bytes) {
      chunks_.push_back(
          {offset, reader.Fixed<uint32_t>(), reader.Fixed<Codec>(), reader.Fixed<uint64_t>()});
      const size_t raw_bytes = RawBytes(chunks_.size() - 1);
      const size_t stored_bytes = chunks_.back().stored_bytes;
      sound &= chunks_.back().codec == Codec::kNone
                   ? stored_bytes == raw_bytes
                   : stored_bytes < raw_bytes && stored_bytes * kMaxExpansion >= raw_bytes;
    }
    return sound && offset == chunks_end() ? absl::OkStatus()
                                           : Damage("a value is malformed", chunks_end());
  }

  // The chunk must be in the window.
  absl::StatusOr<std::string_view> Checked(const Chunk& chunk) const {
    const std::string_view stored =
        window_.substr(chunk.offset - window_start_, chunk.stored_bytes);
    if (Checksum(stored, 0) == chunk.checksum) return stored;
    return Damage("a value's checksum does not match", chunk.offset);
  }

  // Fills that stretch of `out` which the chunk has of `part`.
  absl::Status Unpack(size_t index, ValuePart part, std::string& out) const {
    const Chunk& chunk = chunks_[index];
    SIFTDB_ASSIGN_OR_RETURN(const std::string_view stored, Checked(chunk));
    const absl::StatusOr<size_t> size = UncompressedSize(chunk.codec, stored);
    SIFTDB_RETURN_IF_ERROR(Located(size.status(), chunk.offset));
    if (*size != RawBytes(index)) return Damage("a value is malformed", chunk.offset);

    const uint64_t start = index * kValueChunkBytes;
    const uint64_t from = std::max(start, part.offset);
    const uint64_t to = std::min(start + *size, part.offset + part.size_bytes);
    char* const target = &out[from - part.offset];
    if (to - from == *size)
      return Located(Uncompress(chunk.codec, stored, {target, *size}), chunk.offset);
    std::string raw(*size, '\0');
    SIFTDB_RETURN_IF_ERROR(Located(Uncompress(chunk.codec, stored, raw), chunk.offset));
    raw.copy(target, to - from, from - start);
    return absl::OkStatus();
  }

  absl::Status Located(const absl::Status& cause, uint64_t offset) const {
    return InFile(cause, record_.path, record_.position + offset);
  }
  absl::Status Damage(absl::string_view what, uint64_t offset) const {
    return Located(absl::DataLossError(what), offset);
  }

  const ValueRecord& record_;
  const ValueRef& ref_;
  const size_t list_bytes_;
  absl::InlinedVector<Chunk, 4> chunks_;
  std::array<char, 8192> small_;
  std::unique_ptr<char[]> large_;
  std::string_view window_;  // the record's bytes from `window_start_` on
  uint64_t window_start_ = 0;
};

}  // namespace

absl::StatusOr<ValueRef> AppendValueRecord(std::string_view key, std::string_view value,
                                           Codec codec, std::string& out,
                                           absl::FunctionRef<absl::Status()> drain) {
  ValueRef ref{.size_bytes = static_cast<uint32_t>(value.size())};
  std::string list;
  for (size_t offset = 0; offset < value.size(); offset += kValueChunkBytes) {
    const size_t start = out.size();
    const Codec used = AppendCompressed(codec, value.substr(offset, kValueChunkBytes), out);
    const std::string_view stored = std::string_view(out).substr(start);
    AppendFixed(list, static_cast<uint32_t>(stored.size()));
    AppendFixed(list, used);
    AppendFixed(list, Checksum(stored, 0));
    ref.stored_bytes += stored.size() + kChunkEntryBytes;
    SIFTDB_RETURN_IF_ERROR(drain());
  }
  out.append(list);
  ref.checksum = Checksum(list, Raw(HashKey(key)));
  return ref;
}

absl::Status ValueRecord::Read(ValuePart part, std::string& out) const {
  return RecordReader(*this).Read(part.Within(ref.size_bytes), out);
}

bool IsCompressed(const ValueRef& ref) {
  return ref.stored_bytes < ref.size_bytes + ChunkListBytes(ref.size_bytes);
}

}  // namespace siftdb::internal
