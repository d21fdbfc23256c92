// The nodes of a `RecordTree`.
//
// A node holds its keys as pointers to records, and beside them their heads: the first bytes after
// the prefix that the node's keys share. A search compares heads, and follows a pointer only to
// break a tie.
//
// One thread writes while others read. The writer makes `version` odd for the length of a change;
// a reader notes it first, and throws away what it read if it has moved. Until then the reader may
// see any mixture of old and new fields, which is harmless: every pointer that a slot has ever held
// stays valid, and a slot below `count` is never null.

#ifndef SIFTDB_MEMTABLE_TREE_NODE_H_
#define SIFTDB_MEMTABLE_TREE_NODE_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <thread>

#include "memtable/record.h"
#include "util/kv/key.h"

namespace siftdb::internal {

// A field that readers race with. On x86 these are plain loads and stores.
template <typename T>
class Racy {
 public:
  T get() const { return value_.load(std::memory_order_acquire); }
  void set(T value) { value_.store(value, std::memory_order_release); }

 private:
  std::atomic<T> value_{};
};

struct NodeHeader {
  Racy<uint32_t> version;
  Racy<uint32_t> count;
  // Bytes shared by all of the node's keys and fences.
  Racy<uint32_t> skip;
  // 0 for a leaf. Fixed before the node is shared, as is `low_fence`.
  uint32_t height = 0;
  // The node covers keys from `low_fence` up to but not including `high_fence`; null is unbounded.
  const Record* low_fence = nullptr;
  Racy<const Record*> high_fence;

  uint32_t StableVersion() const {
    for (;; std::this_thread::yield()) {
      if (const uint32_t seen = version.get(); seen % 2 == 0) [[likely]]
        return seen;
    }
  }
  // Called once before a change and once after.
  void ToggleWriting() { version.set(version.get() + 1); }
};

struct SlotSearch {
  uint32_t slot;  // of the first key at or after the one sought
  bool exact;
};

template <uint32_t kSlots, typename Head>
struct KeyedNode : NodeHeader {
  static_assert(std::has_single_bit(kSlots));
  // The last slot stays empty, which lets a search take a fixed number of steps.
  static constexpr uint32_t kCapacity = kSlots - 1;
  static constexpr Head kEmptyHead = std::numeric_limits<Head>::max();

  std::array<Racy<Head>, kSlots> heads;
  std::array<Racy<const Record*>, kCapacity> keys;

  KeyedNode() {
    for (Racy<Head>& head : heads) head.set(kEmptyHead);
  }

  SlotSearch Search(std::string_view key) const {
    const uint32_t size = count.get();
    const uint32_t shared = skip.get();
    if (size == 0) return {0, false};
    if (const int side = SideOfPrefix(key, shared); side != 0) return {side < 0 ? 0 : size, false};

    const Head head = HeadOf(key, shared);
    uint32_t low = 0;
    for (uint32_t step = kSlots / 2; step > 0; step /= 2) {
      low += StepIfBelow(heads[low + step - 1].get(), head, step);
    }
    uint32_t high = low = std::min(low, size);
    while (high < size && heads[high].get() == head) ++high;
    while (low < high) {
      const uint32_t middle = (low + high) / 2;
      const int order = CompareKeys(keys[middle].get()->key(), key);
      if (order == 0) return {middle, true};
      order < 0 ? low = middle + 1 : high = middle;
    }
    return {low, false};
  }

  // The rest is for the writer, while `version` is odd or the node is not yet shared.

  void InsertKey(uint32_t slot, const Record* record, std::string_view key) {
    const uint32_t size = count.get();
    if (size > 0 && SideOfPrefix(key, skip.get()) != 0) {
      SetSkip(SharedPrefixSize(key, keys[0].get()->key()));
    }
    for (uint32_t i = size; i > slot; --i) {
      heads[i].set(heads[i - 1].get());
      keys[i].set(keys[i - 1].get());
    }
    heads[slot].set(HeadOf(key, skip.get()));
    keys[slot].set(record);
    count.set(size + 1);
  }

  // The key at `slot` becomes the fence between this node and the new node `right`, which gets the
  // keys from `first_moved` on. Neither may end up empty.
  void SplitKeys(uint32_t slot, uint32_t first_moved, KeyedNode& right) {
    const uint32_t size = count.get();
    right.height = height;
    right.skip.set(skip.get());
    right.low_fence = keys[slot].get();
    right.high_fence.set(high_fence.get());
    for (uint32_t i = first_moved; i < size; ++i) {
      right.heads[i - first_moved].set(heads[i].get());
      right.keys[i - first_moved].set(keys[i].get());
    }
    right.count.set(size - first_moved);
    high_fence.set(right.low_fence);
    count.set(slot);
    for (uint32_t i = slot; i < size; ++i) heads[i].set(kEmptyHead);
    SharpenHeads();
    right.SharpenHeads();
  }

  // Skips as many bytes as possible. That reads every key, so it waits until two heads tie.
  void SharpenHeads() {
    const uint32_t size = count.get();
    const auto tie = [](const auto& a, const auto& b) { return a.get() == b.get(); };
    if (std::adjacent_find(&heads[0], &heads[size], tie) == &heads[size]) return;
    const Record* const first = low_fence != nullptr ? low_fence : keys[0].get();
    const Record* const last =
        high_fence.get() != nullptr ? high_fence.get() : keys[size - 1].get();
    const size_t shared = SharedPrefixSize(first->key(), last->key());
    if (shared > skip.get()) SetSkip(shared);
  }

 private:
  static Head HeadOf(std::string_view key, size_t shared) {
    return KeyHead(key, shared) >> 8 * (sizeof(uint64_t) - sizeof(Head));
  }

  // A key between two fences has their prefix. Only a node on an edge of the tree must check, and
  // those few stay in the processor's cache.
  int SideOfPrefix(std::string_view key, uint32_t shared) const {
    if (shared == 0 || (low_fence != nullptr && high_fence.get() != nullptr)) return 0;
    return CompareToPrefix(key, keys[0].get()->key().substr(0, shared));
  }

  void SetSkip(size_t shared) {
    skip.set(shared);
    for (uint32_t i = 0; i < count.get(); ++i) heads[i].set(HeadOf(keys[i].get()->key(), shared));
  }
};

// Each key points to its newest record. Leaves are most of the tree's memory, and their keys are
// close enough for short heads to tell apart.
struct alignas(kCacheLineBytes) Leaf : KeyedNode<32, uint32_t> {
  Racy<const Leaf*> next;
};

// `keys[i]` is the low fence of `children[i + 1]`.
struct alignas(kCacheLineBytes) Branch : KeyedNode<64, uint64_t> {
  std::array<Racy<NodeHeader*>, kCapacity + 1> children;
  // No entry under `children[i]` is after `newest[i]`. Every write changes one of these, so they
  // are kept off the cache lines that a search reads.
  alignas(kCacheLineBytes) std::array<Racy<Sequence>, kCapacity + 1> newest;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_TREE_NODE_H_
