#include "db/version/merge_memo.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace siftdb::internal {
namespace {

// Of a hash table's node or a shared pointer's block, with what the heap adds.
constexpr size_t kBookkeepingBytes = 48;

size_t MemoryOf(const MergeResult& result) {
  return kBookkeepingBytes + sizeof(result) + result.value.size();
}

Sequence NewestOperand(const std::shared_ptr<const MergeResult>& result) {
  return result->from.sequence;
}

}  // namespace

MergeMemo::Notes MergeMemo::Find(std::string_view key, const Vantage& reader) {
  const KeyHash hash = HashKey(key);
  Shard& shard = ShardOf(hash);
  if (!shard.has_notes.load(std::memory_order_relaxed)) return {};
  const MutexLock lock(shard.mutex);
  const auto place = shard.notes.find(hash);
  if (place == shard.notes.end() || place->second.key != key) return {};
  KeyNotes& known = place->second;
  known.was_used = true;

  Notes found{nullptr, known.window, known.window != nullptr};
  auto after = std::ranges::upper_bound(known.results, reader.sequence, {}, NewestOperand);
  while (after != known.results.begin() && found.result == nullptr) {
    const std::shared_ptr<const MergeResult>& result = *--after;
    if (reader.time >= result->until) {
      found.is_expiring = true;
    } else if (reader.HasReached(result->from)) {
      found.result = result;
    }
  }
  return found;
}

template <typename Change>
void MergeMemo::Update(std::string_view key, size_t limit_bytes, Change change) {
  const KeyHash hash = HashKey(key);
  Shard& shard = ShardOf(hash);
  {
    const MutexLock lock(shard.mutex);
    KeyNotes& notes = shard.notes[hash];
    shard.has_notes.store(true, std::memory_order_relaxed);
    size_t added_bytes = 0;
    if (notes.charged_bytes == 0) {
      notes.key = key;
      added_bytes = kBookkeepingBytes + sizeof(notes) + key.size();
    }
    if (notes.key != key) return;
    added_bytes += change(notes);  // wraps around if it shrinks
    notes.charged_bytes += added_bytes;
    memory_bytes_.fetch_add(added_bytes, std::memory_order_relaxed);
  }
  Prune(limit_bytes);
}

void MergeMemo::Add(std::string_view key, MergeResult result, size_t limit_bytes) {
  if (MemoryOf(result) > limit_bytes / 2) return;
  auto added = std::make_shared<const MergeResult>(std::move(result));
  const auto age = [](const MergeResult& of) {
    return std::tie(of.from.sequence, of.from.version, of.from.time);
  };
  Update(key, limit_bytes, [&](KeyNotes& notes) {
    auto& results = notes.results;
    const size_t bytes = MemoryOf(*added);
    if (!results.empty() && age(*added) >= age(*results.back()))
      return bytes - MemoryOf(*std::exchange(results.back(), std::move(added)));
    const auto place = std::ranges::lower_bound(results, NewestOperand(added), {}, NewestOperand);
    results.insert(place, std::move(added));
    return bytes;
  });
}

void MergeMemo::Add(std::string_view key, std::shared_ptr<OperandWindow> window,
                    size_t limit_bytes) {
  Update(key, limit_bytes, [&](KeyNotes& notes) {
    if (notes.window == nullptr || window->newest() >= notes.window->newest())
      notes.window.swap(window);
    const size_t old_bytes = std::exchange(notes.window_bytes, notes.window->memory_bytes());
    return notes.window_bytes - old_bytes;
  });
}

// First go the keys that nobody has read since the last time, and then any. Dropping the least
// recently used would leave nothing for readers that take more keys in turn than there is room for.
void MergeMemo::Prune(size_t limit_bytes) {
  if (memory_bytes() <= limit_bytes) return;
  for (const bool spare_used : {true, false}) {
    for (Shard& shard : shards_) {
      const MutexLock lock(shard.mutex);
      for (auto place = shard.notes.begin(); place != shard.notes.end();) {
        if (spare_used ? std::exchange(place->second.was_used, false)
                       : memory_bytes() <= limit_bytes / 4 * 3) {
          ++place;
          continue;
        }
        memory_bytes_.fetch_sub(place->second.charged_bytes, std::memory_order_relaxed);
        place = shard.notes.erase(place);
      }
      shard.notes.rehash(0);
      shard.has_notes.store(!shard.notes.empty(), std::memory_order_relaxed);
    }
  }
}

}  // namespace siftdb::internal
