#include "db/read/value_read_ahead.h"

#include <algorithm>
#include <optional>
#include <span>

#include "db/files/value_file.h"
#include "db/read/large_value.h"

namespace siftdb::internal {

void ValueReadAhead::Add(const ValueRef& ref) {
  // A larger one keeps the device busy by itself.
  if (ref.stored_bytes > kMaxBytes) return;
  refs_.push_back(ref);
  bytes_ += ref.stored_bytes;
}

void ValueReadAhead::Read() {
  constexpr size_t kSampleSize = 4;
  const auto sample = std::span(refs_).first(std::min(refs_.size(), kSampleSize));
  if (refs_.size() < 2 ||
      std::ranges::all_of(sample, [&](const ValueRef& ref) { return IsInPageCache(ref); }))
    return;
  if (buffer_.size() < bytes_) buffer_ = AlignedBuffer::OnHeap(bytes_);
  reads_.assign(refs_.size(), {});
  ReadQueue queue(rings_);
  char* next = buffer_.data();
  for (size_t i = 0; i < refs_.size(); next += refs_[i++].stored_bytes) {
    reads_[i].buffer = {next, refs_[i].stored_bytes};
    StartRead(refs_[i], reads_[i], queue);
  }
}

std::string_view ValueReadAhead::RecordOf(const ValueRef& ref) const {
  const size_t index = std::ranges::find(refs_, ref.address, &ValueRef::address) - refs_.begin();
  if (index >= reads_.size() || !reads_[index].done) return {};
  return {reads_[index].buffer.data(), reads_[index].buffer.size()};
}

void ValueReadAhead::Clear() {
  refs_.clear();
  reads_.clear();
  bytes_ = 0;
}

bool ValueReadAhead::IsInPageCache(const ValueRef& ref) const {
  const ValueFile* const file = FindValueFile(state_, ref.address.origin);
  if (file == nullptr || file->is_direct()) return false;
  char byte = 0;
  BatchedRead probe{.buffer = {&byte, 1}};
  ReadQueue queue(rings_);
  StartRead(ref, probe, queue);
  return probe.done;
}

void ValueReadAhead::StartRead(const ValueRef& ref, BatchedRead& read, ReadQueue& queue) const {
  const ValueFile* const file = FindValueFile(state_, ref.address.origin);
  const std::optional<uint64_t> position = file != nullptr ? file->PositionOf(ref) : std::nullopt;
  if (!position.has_value()) return;
  read.offset = *position;
  file->bytes().StartReads({&read, 1}, queue);
}

}  // namespace siftdb::internal
