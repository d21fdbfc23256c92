#include "util/cache/memory_ledger.h"

#include <algorithm>
#include <limits>

#include "siftdb/limits.h"
#include "util/memory/heap_trim.h"

namespace siftdb {

MemoryBudget::MemoryBudget(size_t limit_bytes)
    : ledger_(std::make_shared<internal::MemoryLedger>(limit_bytes, limit_bytes)) {}

size_t MemoryBudget::limit_bytes() const { return ledger_->limit_bytes().value_or(0); }

}  // namespace siftdb

namespace siftdb::internal {
namespace {

// More than any machine has, and safe to do signed sums with.
constexpr size_t kBoundless = size_t{1} << 60;

// One being written, and two that wait for a flush.
constexpr size_t kBuffersPerFamily = 3;

size_t BufferShare(size_t limit_bytes) { return limit_bytes / 5; }
size_t JobShare(size_t limit_bytes) { return limit_bytes / 16; }
size_t LeastCacheShare(size_t limit_bytes) { return limit_bytes / 64; }

}  // namespace

// The pool's pages go back only when wholly free, which would keep a shrinking cache from
// shrinking.
MemoryLedger::MemoryLedger(std::optional<size_t> limit_bytes, size_t cache_bytes)
    : limit_bytes_(limit_bytes),
      lone_buffer_bytes_(BufferShare(limit_bytes.value_or(kBoundless)) / kBuffersPerFamily),
      cache_(cache_bytes, Admission::kOnSecondRequest,
             limit_bytes.has_value() ? CacheMemory::kHeap : CacheMemory::kHugePages) {
  if (limit_bytes.has_value()) spare_pages_->Release(SparePages::Keep::kNoneEver);
  const MutexLock lock(mutex_);
  Change({}, 0);
}

MemoryLedger::Charge MemoryLedger::ChargeBuffer() {
  const MutexLock lock(mutex_);
  return Take({.buffers = 1});
}

// A job buffers its input and output, and keeps the hashes and the index of a table.
size_t MemoryLedger::jobs_that_fit() const {
  constexpr size_t kIoBytes = size_t{2} << 20;
  return JobShare(limit_bytes_.value_or(kBoundless)) / (kIoBytes + lone_buffer_bytes_ / 8);
}

MemoryLedger::Charge MemoryLedger::ChargeIndex(size_t size_bytes) {
  const MutexLock lock(mutex_);
  return Take({.index_bytes = static_cast<int64_t>(size_bytes)});
}

MemoryLedger::Charge MemoryLedger::ChargeFilter(size_t size_bytes) {
  const Holdings amount{.filter_bytes = static_cast<int64_t>(size_bytes)};
  const MutexLock lock(mutex_);
  return amount.filter_bytes <= Room() ? Take(amount) : Charge(nullptr, {});
}

int64_t MemoryLedger::filter_room_bytes() const {
  const MutexLock lock(mutex_);
  return Room();
}

size_t MemoryLedger::excess_bytes() const {
  const MutexLock lock(mutex_);
  return std::max<int64_t>(0, -(Room() + held_.filter_bytes));
}

void MemoryLedger::ReleaseFreedMemory() {
  if (has_changed_.exchange(false) && !TryTrimHeap()) has_changed_ = true;
}

void MemoryLedger::Refund::operator()(MemoryLedger* ledger) const {
  const MutexLock lock(ledger->mutex_);
  ledger->Change(amount, -1);
}

MemoryLedger::Charge MemoryLedger::Take(const Holdings& amount) {
  Change(amount, 1);
  return {this, {shared_from_this(), amount}};
}

void MemoryLedger::Change(const Holdings& amount, int sign) {
  held_.buffers += sign * amount.buffers;
  held_.index_bytes += sign * amount.index_bytes;
  held_.filter_bytes += sign * amount.filter_bytes;
  if (!limit_bytes_.has_value()) return;
  has_changed_ = true;
  buffer_bytes_ =
      std::max(lone_buffer_bytes_ / std::max<int64_t>(held_.buffers, 1), kMinWriteBufferBytes);
  // The rest is for the holes between its blocks, which no trim of the heap can give back.
  cache_.Resize(LeastCacheShare(*limit_bytes_) + std::max<int64_t>(Room(), 0) / 8 * 7);
}

int64_t MemoryLedger::Room() const {
  const size_t limit = std::min(limit_bytes_.value_or(kBoundless), kBoundless);
  const size_t share = limit - BufferShare(limit) - JobShare(limit) - LeastCacheShare(limit);
  return static_cast<int64_t>(share) - held_.index_bytes - held_.filter_bytes;
}

}  // namespace siftdb::internal
