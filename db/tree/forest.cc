#include "db/tree/forest.h"

#include <algorithm>
#include <utility>

namespace siftdb::internal {

void AddCounts(Tree& tree, Stats& stats) {
  const FilterCounters& answers = tree.counts().filter_answers;
  stats.levels.resize(kLevelCount);
  for (int level = 0; level < kLevelCount; ++level) {
    const uint64_t negatives = answers.Total(FilterAnswer::kNegative, level);
    const uint64_t fooled = answers.Total(FilterAnswer::kFalsePositive, level);
    const uint64_t checks = negatives + fooled + answers.Total(FilterAnswer::kTruePositive, level);
    const auto add_to = [&](auto& sum) {
      sum.filter_checks += checks;
      sum.filter_negatives += negatives;
      sum.filter_false_positives += fooled;
    };
    add_to(stats);
    add_to(stats.levels[level]);
  }

  const ReadCounters& reads = tree.counts().events;
  stats.prefix_filter_checks += reads.Total(ReadEvent::kPrefixFilterCheck);
  stats.prefix_filter_negatives += reads.Total(ReadEvent::kPrefixFilterNegative);
  stats.cache_hits += reads.Total(ReadEvent::kCacheHit);
  stats.cache_misses += reads.Total(ReadEvent::kCacheMiss);
  stats.data_block_reads = stats.cache_hits + stats.cache_misses;
  stats.dead_keys_skipped += reads.Total(ReadEvent::kDeadKey);

  const WorkCounters& work = tree.work_counters();
  stats.flushes += work.Total(WorkEvent::kFlush);
  stats.flush_bytes_written += work.Total(WorkEvent::kFlushByte);
  stats.compactions += work.Total(WorkEvent::kCompaction);
  stats.compaction_bytes_written += work.Total(WorkEvent::kCompactionByte);
  stats.stall_time += std::chrono::nanoseconds(work.Total(WorkEvent::kStallNanosecond));
}

Trees Forest::trees() const {
  const MutexLock lock(mutex_);
  return trees_;
}

std::shared_ptr<Tree> Forest::Find(std::string_view name) const {
  const MutexLock lock(mutex_);
  const auto found = std::ranges::find(trees_, name, &Tree::name);
  return found != trees_.end() ? *found : nullptr;
}

bool Forest::Holds(const Tree& tree) const {
  const MutexLock lock(mutex_);
  const auto found = std::ranges::lower_bound(trees_, tree.id(), {}, &Tree::id);
  return found != trees_.end() && found->get() == &tree;
}

Stats Forest::Counts() const {
  const MutexLock lock(mutex_);
  Stats counts = removed_counts_;
  for (const auto& tree : trees_) AddCounts(*tree, counts);
  return counts;
}

void Forest::ReleaseOldViews() const {
  std::vector<std::weak_ptr<Tree>> all;
  {
    const MutexLock lock(mutex_);
    all = removed_;
    all.insert(all.end(), trees_.begin(), trees_.end());
  }
  for (const std::weak_ptr<Tree>& each : all) {
    if (const std::shared_ptr<Tree> tree = each.lock()) tree->ReleaseOldViews();
  }
}

void Forest::Add(std::shared_ptr<Tree> tree) {
  const MutexLock lock(mutex_);
  trees_.push_back(std::move(tree));
}

void Forest::Remove(Tree& tree) {
  const MutexLock lock(mutex_);
  AddCounts(tree, removed_counts_);
  const auto place = std::ranges::lower_bound(trees_, tree.id(), {}, &Tree::id);
  std::erase_if(removed_, [](const std::weak_ptr<Tree>& each) { return each.expired(); });
  removed_.push_back(*place);
  trees_.erase(place);
}

}  // namespace siftdb::internal
