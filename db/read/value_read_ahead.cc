#include "db/read/value_read_ahead.h"

#include <algorithm>
#include <optional>
#include <span>

#include "db/read/large_value.h"

namespace siftdb::internal {

void ValueReadAhead::Add(std::string_view key, const ValueRef& ref) {
  const ValueFile* const file = FindValueFile(state_, ref.address.origin);
  if (BlockLease lease; file == nullptr || file->FindCached(key, ref, cache_use_, lease)) return;
  const std::optional<uint64_t> position = file->PositionOf(ref);
  // A larger one keeps the device busy by itself.
  if (!position.has_value() || ref.stored_bytes > kMaxBytes) return;
  if (std::ranges::count(records_, ref, &Record::ref) > 0) return;
  records_.push_back({ref, file, *position});
  bytes_ += ref.stored_bytes;
}

void ValueReadAhead::Read() {
  constexpr size_t kSampleSize = 4;
  // The kernel may follow no more than 128 KiB of one piece of advice.
  constexpr size_t kEnoughForOneRead = size_t{64} << 10;
  const auto sample = std::span(records_).first(std::min(records_.size(), kSampleSize));
  if (records_.size() < 2 || std::ranges::all_of(sample, IsInPageCache)) return;
  if (buffer_.size() < bytes_) buffer_ = AlignedBuffer::OnHeap(bytes_);
  std::ranges::sort(records_, {}, [](const Record& record) { return record.ref.address; });
  reads_.reserve(records_.size());  // the queue points at them
  ReadQueue queue(records_.front().file->rings());
  char* next = buffer_.data();
  // Records that lie end to end, as those of keys written in order do, share one read.
  for (auto record = records_.begin(); record != records_.end();) {
    const ValueFile* const file = record->file;
    BatchedRead& read = reads_.emplace_back(BatchedRead{record->position, {next, next}});
    for (; record != records_.end() && record->file == file &&
           record->position == read.offset + read.buffer.size() &&
           read.buffer.size() < kEnoughForOneRead;
         ++record) {
      record->read = &read;
      next += record->ref.stored_bytes;
      read.buffer = {read.buffer.data(), next};
    }
    file->bytes().StartReads({&read, 1}, queue);
  }
}

std::string_view ValueReadAhead::RecordOf(const ValueRef& ref) const {
  const auto record = std::ranges::find(records_, ref, &Record::ref);
  if (record == records_.end() || record->read == nullptr || !record->read->done) return {};
  return {record->read->buffer.data() + (record->position - record->read->offset),
          ref.stored_bytes};
}

void ValueReadAhead::Clear() {
  records_.clear();
  reads_.clear();
  bytes_ = 0;
}

bool ValueReadAhead::IsInPageCache(const Record& record) {
  if (record.file->is_direct()) return false;
  char byte = 0;
  BatchedRead probe{record.position, {&byte, 1}};
  ReadQueue queue(record.file->rings());
  record.file->bytes().StartReads({&probe, 1}, queue);
  return probe.done;
}

}  // namespace siftdb::internal
