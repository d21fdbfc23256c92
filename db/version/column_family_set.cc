#include "db/version/column_family_set.h"

#include <algorithm>
#include <chrono>

#include "db/format/settings.h"
#include "db/state/counters.h"
#include "table/read/block_access.h"

namespace siftdb::internal {

void AddCounts(const ColumnFamily& family, Stats& stats) {
  const FilterCounters::Totals answers = family.counts().filter_answers.Sum();
  stats.levels.resize(kLevelCount);
  for (int level = 0; level < kLevelCount; ++level) {
    const uint64_t negatives = answers.of(FilterAnswer::kNegative, level);
    const uint64_t fooled = answers.of(FilterAnswer::kFalsePositive, level);
    const uint64_t checks = negatives + fooled + answers.of(FilterAnswer::kTruePositive, level);
    const auto add_to = [&](auto& sum) {
      sum.filter_checks += checks;
      sum.filter_negatives += negatives;
      sum.filter_false_positives += fooled;
    };
    add_to(stats);
    add_to(stats.levels[level]);
  }

  const ReadCounters::Totals reads = family.counts().events.Sum();
  stats.prefix_filter_checks += reads.of(ReadEvent::kPrefixFilterCheck);
  stats.prefix_filter_negatives += reads.of(ReadEvent::kPrefixFilterNegative);
  stats.cache_hits += reads.of(ReadEvent::kCacheHit);
  stats.cache_misses += reads.of(ReadEvent::kCacheMiss);
  stats.data_block_reads = stats.cache_hits + stats.cache_misses;
  stats.dead_keys_skipped += reads.of(ReadEvent::kDeadKey);

  const WorkCounters& work = family.work_counters();
  stats.large_value_reads += reads.of(ReadEvent::kLargeValue);
  stats.value_bytes_written += work.value_bytes;
  stats.flushes += work.flushes;
  stats.flush_bytes_written += work.flush_bytes;
  stats.compactions += work.compactions;
  stats.compaction_bytes_written += work.compaction_bytes;
  stats.compaction_stall_time += std::chrono::nanoseconds(work.compaction_stall_ns);
  stats.flush_stall_time += std::chrono::nanoseconds(work.flush_stall_ns);
  stats.stall_time = stats.compaction_stall_time + stats.flush_stall_time;
}

ColumnFamilies ColumnFamilySet::all() const {
  ColumnFamilies families;
  const MutexLock lock(mutex_);
  for (const auto& [id, family] : by_id_) families.push_back(family);
  return families;
}

std::shared_ptr<ColumnFamily> ColumnFamilySet::Find(std::string_view name) const {
  const MutexLock lock(mutex_);
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? by_id_.at(found->second) : nullptr;
}

std::shared_ptr<ColumnFamily> ColumnFamilySet::Find(FamilyId id) const {
  const MutexLock lock(mutex_);
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

bool ColumnFamilySet::Holds(const ColumnFamily& family) const {
  const MutexLock lock(mutex_);
  const auto found = by_id_.find(family.id());
  return found != by_id_.end() && found->second.get() == &family;
}

Stats ColumnFamilySet::Counts() const {
  const MutexLock lock(mutex_);
  Stats counts = removed_counts_;
  for (const auto& [id, family] : by_id_) AddCounts(*family, counts);
  return counts;
}

void ColumnFamilySet::ReleaseOldStates() const {
  std::vector<std::weak_ptr<ColumnFamily>> known;
  {
    const MutexLock lock(mutex_);
    std::erase_if(removed_, [](const std::weak_ptr<ColumnFamily>& each) { return each.expired(); });
    known = removed_;
    for (const auto& [id, family] : by_id_) known.push_back(family);
  }
  for (const std::weak_ptr<ColumnFamily>& each : known) {
    if (const std::shared_ptr<ColumnFamily> family = each.lock()) family->ReleaseOldStates();
  }
}

void ColumnFamilySet::Add(std::shared_ptr<ColumnFamily> family) {
  const MutexLock lock(mutex_);
  by_name_[family->name()] = family->id();
  by_id_[family->id()] = std::move(family);
}

void ColumnFamilySet::Remove(const ColumnFamily& family) {
  const MutexLock lock(mutex_);
  AddCounts(family, removed_counts_);
  by_name_.erase(family.name());
  removed_.push_back(by_id_.at(family.id()));
  by_id_.erase(family.id());
}

void ColumnFamilySet::AddUnflushed(Sequence first, ColumnFamily& family) {
  const MutexLock lock(mutex_);
  const uint64_t buffer_bytes = std::min<uint64_t>(family.write_buffer_bytes(), uint64_t{1} << 40);
  unflushed_[first] = {family.id(), buffer_bytes};
  buffer_bytes_ += buffer_bytes;
}

void ColumnFamilySet::NoteImmutable(const Memtable& memtable) {
  const MutexLock lock(mutex_);
  immutable_bytes_ += unflushed_.at(memtable.first_sequence()).immutable_bytes =
      memtable.memory_bytes();
}

std::pair<size_t, uint64_t> ColumnFamilySet::UnflushedBuffers() const {
  const MutexLock lock(mutex_);
  return {unflushed_.size(), buffer_bytes_};
}

void ColumnFamilySet::RemoveUnflushed(Memtables memtables) {
  const MutexLock lock(mutex_);
  for (const auto& memtable : memtables) {
    if (const auto gone = unflushed_.extract(memtable->first_sequence())) {
      buffer_bytes_ -= gone.mapped().buffer_bytes;
      immutable_bytes_ -= gone.mapped().immutable_bytes;
    }
  }
}

Sequence ColumnFamilySet::FirstUnflushed(const std::set<Sequence>& except) const {
  const MutexLock lock(mutex_);
  for (const auto& [first, family] : unflushed_) {
    if (!except.contains(first)) return first;
  }
  return kMaxSequence;
}

ColumnFamilies ColumnFamilySet::WithUnflushed(Sequence through) const {
  ColumnFamilies families;
  const MutexLock lock(mutex_);
  for (auto each = unflushed_.begin(); each != unflushed_.end() && each->first <= through; ++each)
    families.push_back(by_id_.at(each->second.family));
  return families;
}

}  // namespace siftdb::internal
