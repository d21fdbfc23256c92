#include "table/blob/value_file_format.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "table/blob/value_record.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

absl::Status MalformedValueFile(const std::filesystem::path& path, uint64_t position) {
  return InFile(absl::DataLossError("the value file is malformed"), path, position);
}

absl::StatusOr<std::string> ReadChecked(const ReadableFile& file, const std::filesystem::path& path,
                                        uint64_t position, uint64_t size_bytes, ValueFileId id,
                                        uint64_t checksum) {
  std::string bytes(size_bytes, '\0');
  SIFTDB_RETURN_IF_ERROR(ReadExactly(file, path, position, bytes));
  if (Checksum(bytes, Raw(id)) == checksum) return bytes;
  return InFile(absl::DataLossError("a checksum of the value file does not match"), path, position);
}

// False if they are malformed.
bool DecodeExtents(std::string_view bytes, ValueFileLayout& layout) {
  ByteReader reader(bytes);
  layout.extents.resize(reader.Count(3));
  const ValueExtent* last = nullptr;
  for (ValueExtent& extent : layout.extents) {
    const ValueOrigin origin{reader.Varint()};
    const uint64_t offset = reader.Varint();
    extent = {{origin, static_cast<uint32_t>(offset)}, reader.Varint()};
    const bool follows = last == nullptr
                             ? extent.position == 0
                             : last->first < extent.first && last->position < extent.position;
    if (!follows || offset != extent.first.offset || extent.position >= layout.record_bytes)
      return false;
    last = &extent;
  }
  return reader.finished() && last != nullptr;
}

}  // namespace

absl::Status ReadExactly(const ReadableFile& file, const std::filesystem::path& path,
                         uint64_t position, std::span<char> buffer) {
  SIFTDB_ASSIGN_OR_RETURN(const size_t count, file.ReadAt(position, buffer));
  if (count == buffer.size()) return absl::OkStatus();
  return InFile(absl::DataLossError("the value file is cut short"), path, position + count);
}

absl::StatusOr<ValueFileLayout> ValueFileLayout::Read(const ReadableFile& file,
                                                      const std::filesystem::path& path) {
  ValueFileLayout layout;
  SIFTDB_ASSIGN_OR_RETURN(layout.size_bytes, file.Size());
  const uint64_t footer_at = layout.size_bytes - std::min(layout.size_bytes, kFooterBytes);
  std::string footer(kFooterBytes, '\0');
  SIFTDB_RETURN_IF_ERROR(ReadExactly(file, path, footer_at, footer));
  const absl::StatusOr<std::string_view> payload = OpenEnvelope(footer, kValueFileFormat);
  SIFTDB_RETURN_IF_ERROR(InFile(payload.status(), path, footer_at));

  ByteReader reader(*payload);
  layout.id = reader.Fixed<ValueFileId>();
  layout.record_bytes = reader.Fixed<uint64_t>();
  layout.key_list_bytes = reader.Fixed<uint64_t>();
  layout.key_list_checksum = reader.Fixed<uint64_t>();
  if (layout.record_bytes > footer_at || layout.key_list_bytes > footer_at - layout.record_bytes)
    return MalformedValueFile(path, footer_at);
  const uint64_t extents_at = layout.record_bytes + layout.key_list_bytes;
  SIFTDB_ASSIGN_OR_RETURN(const std::string extents,
                          ReadChecked(file, path, extents_at, footer_at - extents_at, layout.id,
                                      reader.Fixed<uint64_t>()));
  if (!DecodeExtents(extents, layout)) return MalformedValueFile(path, extents_at);
  return layout;
}

absl::StatusOr<ValueFileLayout> ValueFileLayout::Verify(const ReadableFile& file,
                                                        const std::filesystem::path& path) {
  SIFTDB_ASSIGN_OR_RETURN(ValueFileLayout layout, Read(file, path));
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<ListedValue> values, layout.ReadKeyList(file, path));
  std::string value;
  for (const auto& [key, ref, position] : values)
    SIFTDB_RETURN_IF_ERROR((ValueRecord{file, path, position, key, ref}.Read({}, value)));
  return layout;
}

std::string ValueFileLayout::EncodeTail() const {
  std::string tail;
  AppendVarint(tail, extents.size());
  for (const auto& [first, position] : extents) {
    for (const uint64_t number : {Raw(first.origin), uint64_t{first.offset}, position})
      AppendVarint(tail, number);
  }
  std::string footer;
  for (const uint64_t number :
       {Raw(id), record_bytes, key_list_bytes, key_list_checksum, Checksum(tail, Raw(id))})
    AppendFixed(footer, number);
  return tail + CloseEnvelope(std::move(footer), kValueFileFormat);
}

bool ValueFileLayout::Holds(ValueOrigin origin) const {
  return std::ranges::binary_search(extents, origin, {},
                                    [](const ValueExtent& extent) { return extent.first.origin; });
}

std::optional<uint64_t> ValueFileLayout::PositionOf(const ValueRef& ref) const {
  const auto next = std::ranges::upper_bound(extents, ref.address, {}, &ValueExtent::first);
  if (next == extents.begin() || next[-1].first.origin != ref.address.origin) return std::nullopt;
  const uint64_t position = next[-1].position + (ref.address.offset - next[-1].first.offset);
  const uint64_t end = next != extents.end() ? next->position : record_bytes;
  return position + ref.stored_bytes <= end ? std::optional(position) : std::nullopt;
}

absl::StatusOr<std::vector<ListedValue>> ValueFileLayout::ReadKeyList(
    const ReadableFile& file, const std::filesystem::path& path) const {
  SIFTDB_ASSIGN_OR_RETURN(
      const std::string bytes,
      ReadChecked(file, path, record_bytes, key_list_bytes, id, key_list_checksum));
  std::vector<ListedValue> values;
  uint64_t position = 0;
  for (ByteReader reader(bytes); !reader.empty(); position += values.back().ref.stored_bytes) {
    const std::string_view key = reader.String();
    const std::string_view ref = reader.Bytes(ValueRef::kBytes);
    if (!ValueRef::IsWellFormed(ref) || PositionOf(ValueRef::Decode(ref)) != position)
      return MalformedValueFile(path, record_bytes);
    values.push_back({std::string(key), ValueRef::Decode(ref), position});
  }
  if (position != record_bytes) return MalformedValueFile(path, record_bytes);
  return values;
}

}  // namespace siftdb::internal
