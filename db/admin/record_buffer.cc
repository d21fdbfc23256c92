#include "db/admin/record_buffer.h"

#include <algorithm>

#include "util/base/coding.h"
#include "util/base/prefetch.h"
#include "util/base/status.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

constexpr size_t kRecordHeadBytes = 2 * sizeof(uint32_t) + sizeof(uint64_t);

}  // namespace

std::string_view RecordBuffer::Slot::key() const {
  return {record + kRecordHeadBytes, LoadFixed<uint32_t>(record)};
}

std::string_view RecordBuffer::Slot::value() const {
  return {key().data() + key().size(), LoadFixed<uint32_t>(record + sizeof(uint32_t))};
}

uint64_t RecordBuffer::Slot::position() const {
  return LoadFixed<uint64_t>(record + 2 * sizeof(uint32_t));
}

void RecordBuffer::Add(std::string_view key, std::string_view value) {
  if (slots_.empty()) {
    shared_bytes_ = key.size();
  } else {
    const std::string_view last = slots_.back().key();
    shared_bytes_ = std::min(shared_bytes_, SharedPrefixSize(last, key));
    is_sorted_ = is_sorted_ && CompareKeys(last, key) <= 0;
  }
  char* const record = arena_.Allocate(kRecordHeadBytes + key.size() + value.size());
  char* next = StoreFixed(record, static_cast<uint32_t>(key.size()));
  next = StoreFixed(next, static_cast<uint32_t>(value.size()));
  next = StoreFixed(next, uint64_t{slots_.size()});
  StoreBytes(StoreBytes(next, key), value);
  slots_.push_back({0, record});
}

void RecordBuffer::Sort() {
  for (Slot& slot : slots_) slot.head = KeyHead(slot.key(), shared_bytes_);
  if (is_sorted_) return;
  std::sort(slots_.begin(), slots_.end(), [](const Slot& a, const Slot& b) {
    if (a.head != b.head) return a.head < b.head;
    const int order = CompareKeys(a.key(), b.key());
    return order != 0 ? order < 0 : a.position() < b.position();
  });
}

absl::Status RecordBuffer::Drain(admin::RecordSink sink) {
  Sort();
  constexpr size_t kPrefetchDistance = 8;
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (i + kPrefetchDistance < slots_.size())
      PrefetchBytes(slots_[i + kPrefetchDistance].record, 3 * kCacheLineBytes);
    const Slot& slot = slots_[i];
    const bool is_replaced = i + 1 < slots_.size() && slots_[i + 1].head == slot.head &&
                             slots_[i + 1].key() == slot.key();
    if (!is_replaced) SIFTDB_RETURN_IF_ERROR(sink(slot.key(), slot.value()));
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
