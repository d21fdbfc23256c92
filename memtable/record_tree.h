// An ordered map from a key to its newest record: a B+-tree in an arena.
//
// One thread at a time writes, and any number read without locks. Keys are never removed and
// nodes never merge, so a split only ever moves keys to the right.

#ifndef SIFTDB_MEMTABLE_RECORD_TREE_H_
#define SIFTDB_MEMTABLE_RECORD_TREE_H_

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "memtable/tree_node.h"

namespace siftdb::internal {

// A leaf as it was at one moment. A reader ignores records newer than itself, so the copy serves
// it for good, however the tree changes.
struct LeafCopy {
  std::array<const Record*, Leaf::kCapacity> records;
  uint32_t count = 0;
  const Record* low_fence = nullptr;
  const Leaf* next = nullptr;

  void CopyFrom(const Leaf& leaf);
};

class RecordTree {
 public:
  // Which leaf a reader wants.
  enum class Goal { kHolding, kJustBefore, kLast };

  explicit RecordTree(Arena& arena);

  // Adding takes two calls, so that the writer can do other work while the key's leaf is fetched.
  // No other key may be added between them, but the second may be left out.
  Leaf& Approach(std::string_view key, Sequence sequence);
  // Returns the new record.
  const Record* Add(std::string_view key, const Entry& entry, Leaf& approached);

  // Brings the way to each key into the processor's cache, a level at a time, so that the waits for
  // memory overlap. It does nothing where that would not pay.
  static constexpr size_t kMaxPrefetchedKeys = 16;
  void Prefetch(std::span<const std::string_view> keys) const;

  // Null if the key was never added.
  const Record* Find(std::string_view key) const;

  // Copies the leaf that covers `key`, or the keys just before it, or the last keys. Returns the
  // count of the copy's keys that are before `key`; for `kLast`, of all.
  uint32_t CopyLeaf(Goal goal, std::string_view key, LeafCopy& copy) const;

  // The first of `keys`, going in that direction, whose newest record is after `since`.
  std::optional<std::string_view> FirstWrittenAfter(Sequence since, KeySpan keys,
                                                    Direction direction) const;

  // About what share of the keys is before `key`.
  double ShareBefore(std::string_view key) const;
  // About the inverse. Needs a key, and no writer.
  std::string_view KeyAtShare(double share) const;

  size_t key_count() const { return key_count_.get(); }

 private:
  struct VersionedLeaf {
    const Leaf* leaf;
    uint32_t version;
  };

  VersionedLeaf Descend(Goal goal, std::string_view key) const;
  bool IsAppend(std::string_view key) const;
  Leaf& LeafWithRoom(std::string_view key, Sequence sequence);
  Branch& NewRoot(Sequence newest);
  void Split(Branch* parent, uint32_t slot, NodeHeader& child, std::string_view key);
  NodeHeader* SplitLeaf(Leaf& leaf, std::string_view key);
  NodeHeader* SplitBranch(Branch& branch);

  Arena& arena_;
  Racy<NodeHeader*> root_;
  Racy<size_t> key_count_;
  // The last leaf, if the latest key went to its end. Then the next probably will too.
  const Leaf* appended_to_ = nullptr;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_RECORD_TREE_H_
