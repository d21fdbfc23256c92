#include "table/blob/value_file_builder.h"

#include <cassert>
#include <cstddef>
#include <vector>

#include "table/blob/value_record.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<ValueRef> ValueFileBuilder::Add(std::string_view key, std::string_view value,
                                               Codec codec) {
  SIFTDB_ASSIGN_OR_RETURN(const ValueRef ref, AppendValueRecord(key, value, codec, unwritten_,
                                                                [this] { return WriteIfFull(); }));
  SIFTDB_RETURN_IF_ERROR(Write());
  return Place(key, ref);
}

absl::StatusOr<ValueRef> ValueFileBuilder::AddRecord(std::string_view key, ValueRef ref,
                                                     std::string_view record) {
  SIFTDB_RETURN_IF_ERROR(file_->Append(record, {}));
  return Place(key, ref);
}

void ValueFileBuilder::Keep(std::string_view key, const ValueRef& ref) {
  std::vector<ValueExtent>& extents = layout_.extents;
  const bool continues =
      !extents.empty() && extents.back().first.origin == ref.address.origin &&
      ref.address.offset - extents.back().first.offset == record_bytes() - extents.back().position;
  if (!continues) extents.push_back({ref.address, record_bytes()});
  layout_.record_bytes += ref.stored_bytes;
  AppendString(key_list_, key);
  key_list_.append(ref.Encode());
}

absl::Status ValueFileBuilder::AddBytes(std::string_view piece) {
  unwritten_.append(piece);
  return WriteIfFull();
}

absl::StatusOr<ValueFileLayout> ValueFileBuilder::Finish() {
  assert(!layout_.extents.empty());
  SIFTDB_RETURN_IF_ERROR(Write());
  layout_.key_list_bytes = key_list_.size();
  layout_.key_list_checksum = Checksum(key_list_, Raw(layout_.id));
  const std::string tail = layout_.EncodeTail();
  layout_.size_bytes = record_bytes() + key_list_.size() + tail.size();
  SIFTDB_RETURN_IF_ERROR(file_->Append(key_list_, tail));
  SIFTDB_RETURN_IF_ERROR(file_->Trim());  // readers look for the footer at the file's end
  return layout_;
}

ValueRef ValueFileBuilder::Place(std::string_view key, ValueRef ref) {
  assert(record_bytes() < kMaxValueFileBytes);
  ref.address = {origin_, static_cast<uint32_t>(record_bytes())};
  Keep(key, ref);
  return ref;
}

absl::Status ValueFileBuilder::WriteIfFull() {
  constexpr size_t kBufferBytes = size_t{512} << 10;
  return unwritten_.size() >= kBufferBytes ? Write() : absl::OkStatus();
}

absl::Status ValueFileBuilder::Write() {
  absl::Status written = unwritten_.empty() ? absl::OkStatus() : file_->Append(unwritten_, {});
  unwritten_.clear();
  return written;
}

}  // namespace siftdb::internal
