#include "memtable/record_tree.h"

#include <cstddef>

namespace siftdb::internal {
namespace {

uint32_t ChildSlot(const Branch& branch, RecordTree::Goal goal, std::string_view key) {
  if (goal == RecordTree::Goal::kLast) return branch.count.get();
  const SlotSearch found = branch.Search(key);
  return found.slot + (found.exact && goal == RecordTree::Goal::kHolding ? 1 : 0);
}

// Fetches all of the child's lines at once; a search alone would wait for them one by one.
NodeHeader* PrefetchedChild(const Branch& branch, uint32_t slot) {
  NodeHeader* const child = branch.children[slot].get();
  const auto* const bytes = reinterpret_cast<const char*>(child);
  if (branch.height == 1) {
    PrefetchBytes(bytes, sizeof(Leaf));
  } else if (branch.height == 2) {
    // Not its keys, which only a tie needs.
    const auto& next = static_cast<const Branch&>(*child);
    PrefetchBytes(bytes, sizeof(NodeHeader) + sizeof(Branch::heads));
    PrefetchBytes(reinterpret_cast<const char*>(&next.children), sizeof(Branch::children));
  }
  return child;
}

bool IsFull(const NodeHeader& node) {
  return node.count.get() == (node.height == 0 ? Leaf::kCapacity : Branch::kCapacity);
}

void CopyFields(const Leaf& leaf, LeafCopy& copy) {
  copy.count = leaf.count.get();
  for (uint32_t i = 0; i < copy.count; ++i) copy.records[i] = leaf.keys[i].get();
  copy.low_fence = leaf.low_fence;
  copy.next = leaf.next.get();
}

// Looks for the first of some keys that was written after `since`, in the children that were.
struct RecentWriteSearch {
  enum class Outcome { kNone, kFound, kDisturbed };

  Sequence since;
  KeySpan keys;
  bool forward;
  std::string_view found = {};

  // `version` is the one that `node` had while the way to it was unchanged.
  Outcome In(const NodeHeader& node, uint32_t version) {
    const Outcome outcome = node.height == 0 ? InLeaf(static_cast<const Leaf&>(node))
                                             : InBranch(static_cast<const Branch&>(node), version);
    return node.version.get() == version ? outcome : Outcome::kDisturbed;
  }

  // A node can only be searched for a key that is between its fences.
  static bool IsAfterLowFence(const NodeHeader& node, std::string_view key) {
    return node.low_fence == nullptr || CompareKeys(key, node.low_fence->key()) > 0;
  }
  static bool IsBeforeHighFence(const NodeHeader& node, std::optional<std::string_view> key) {
    const Record* const fence = node.high_fence.get();
    return key.has_value() && (fence == nullptr || CompareKeys(*key, fence->key()) < 0);
  }

  Outcome InLeaf(const Leaf& leaf) {
    const uint32_t begin = IsAfterLowFence(leaf, keys.begin) ? leaf.Search(keys.begin).slot : 0;
    const uint32_t end =
        IsBeforeHighFence(leaf, keys.end) ? leaf.Search(*keys.end).slot : leaf.count.get();
    for (uint32_t i = begin; i < end; ++i) {
      const Record* const record = leaf.keys[forward ? i : end - 1 - (i - begin)].get();
      if (record->entry().sequence <= since) continue;
      found = record->key();
      return Outcome::kFound;
    }
    return Outcome::kNone;
  }

  Outcome InBranch(const Branch& branch, uint32_t version) {
    const uint32_t first = IsAfterLowFence(branch, keys.begin)
                               ? ChildSlot(branch, RecordTree::Goal::kHolding, keys.begin)
                               : 0;
    const uint32_t last = IsBeforeHighFence(branch, keys.end)
                              ? ChildSlot(branch, RecordTree::Goal::kJustBefore, *keys.end)
                              : branch.count.get();
    for (uint32_t i = first; i <= last; ++i) {
      const uint32_t slot = forward ? i : last - (i - first);
      if (branch.newest[slot].get() <= since) continue;
      const NodeHeader& child = *branch.children[slot].get();
      const uint32_t child_version = child.StableVersion();
      if (branch.version.get() != version) return Outcome::kDisturbed;
      if (const Outcome outcome = In(child, child_version); outcome != Outcome::kNone)
        return outcome;
    }
    return Outcome::kNone;
  }
};

}  // namespace

void LeafCopy::CopyFrom(const Leaf& leaf) {
  for (;;) {
    const uint32_t version = leaf.StableVersion();
    CopyFields(leaf, *this);
    if (leaf.version.get() == version) return;
  }
}

RecordTree::RecordTree(Arena& arena) : arena_(arena) { root_.set(arena_.New<Leaf>()); }

RecordTree::VersionedLeaf RecordTree::Descend(Goal goal, std::string_view key) const {
  for (;;) {
    const NodeHeader* node = root_.get();
    uint32_t version = node->StableVersion();
    // A node is the right one if, once its version is known, the way to it is unchanged.
    bool on_course = node == root_.get();
    while (on_course && node->height > 0) {
      const auto& branch = static_cast<const Branch&>(*node);
      node = PrefetchedChild(branch, ChildSlot(branch, goal, key));
      const uint32_t child_version = node->StableVersion();
      on_course = branch.version.get() == version;
      version = child_version;
    }
    if (on_course) return {static_cast<const Leaf*>(node), version};
  }
}

// Only a hint, so a change under way does no harm.
void RecordTree::Prefetch(std::span<const std::string_view> keys) const {
  constexpr size_t kKeysThatStayCached = 1 << 15;
  const size_t count = std::min(keys.size(), kMaxPrefetchedKeys);
  // Keys that come in order find their way warm.
  if (count == 0 || key_count() < kKeysThatStayCached ||
      (count > 4 && std::ranges::is_sorted(keys)))
    return;
  std::array<const NodeHeader*, kMaxPrefetchedKeys> nodes;
  nodes.fill(root_.get());
  for (uint32_t height = nodes[0]->height; height > 0; --height) {
    for (size_t i = 0; i < count; ++i) {
      const auto& branch = static_cast<const Branch&>(*nodes[i]);
      const uint32_t slot = ChildSlot(branch, Goal::kHolding, keys[i]);
      nodes[i] = PrefetchedChild(branch, slot);
      PrefetchLine(&branch.newest[slot]);
    }
  }
}

const Record* RecordTree::Find(std::string_view key) const {
  for (;;) {
    const auto [leaf, version] = Descend(Goal::kHolding, key);
    const SlotSearch found = leaf->Search(key);
    const Record* const record = found.exact ? leaf->keys[found.slot].get() : nullptr;
    if (leaf->version.get() == version) return record;
  }
}

uint32_t RecordTree::CopyLeaf(Goal goal, std::string_view key, LeafCopy& copy) const {
  for (;;) {
    const auto [leaf, version] = Descend(goal, key);
    CopyFields(*leaf, copy);
    const uint32_t before = goal == Goal::kLast ? copy.count : leaf->Search(key).slot;
    if (leaf->version.get() == version) return before;
  }
}

std::optional<std::string_view> RecordTree::FirstWrittenAfter(Sequence since, KeySpan keys,
                                                              Direction direction) const {
  if (keys.end.has_value() && *keys.end <= keys.begin) return std::nullopt;
  RecentWriteSearch search{since, keys, direction == Direction::kForward};
  for (;;) {
    const NodeHeader* const root = root_.get();
    const uint32_t version = root->StableVersion();
    if (root != root_.get()) continue;
    const RecentWriteSearch::Outcome outcome = search.In(*root, version);
    if (outcome == RecentWriteSearch::Outcome::kFound) return search.found;
    if (outcome == RecentWriteSearch::Outcome::kNone) return std::nullopt;
  }
}

// An estimate, so a change under way does no harm.
double RecordTree::ShareBefore(std::string_view key) const {
  double before = 0;
  double width = 1;
  const NodeHeader* node = root_.get();
  while (node->height > 0) {
    const auto& branch = static_cast<const Branch&>(*node);
    const uint32_t slot = ChildSlot(branch, Goal::kHolding, key);
    // Children are weighed by their own size, as the last of them may be nearly empty.
    double passed = 0;
    double all = 0;
    for (uint32_t child = 0; child <= std::max(slot, branch.count.get()); ++child) {
      if (child == slot) passed = all;
      all += branch.children[child].get()->count.get() + 1;
    }
    node = branch.children[slot].get();
    before += width * passed / all;
    width *= (node->count.get() + 1) / all;
  }
  const auto& leaf = static_cast<const Leaf&>(*node);
  return std::min(1.0, before + width * leaf.Search(key).slot / std::max(leaf.count.get(), 1U));
}

std::string_view RecordTree::KeyAtShare(double share) const {
  // Takes one of `count` equal parts, and leaves in `share` the place within it.
  const auto descend = [&](uint32_t count) {
    const uint32_t slot = std::min(static_cast<uint32_t>(share * count), count - 1);
    share = share * count - slot;
    return slot;
  };
  const NodeHeader* node = root_.get();
  while (node->height > 0)
    node = static_cast<const Branch&>(*node).children[descend(node->count.get() + 1)].get();
  return static_cast<const Leaf&>(*node).keys[descend(node->count.get())].get()->key();
}

inline bool RecordTree::IsAppend(std::string_view key) const {
  return appended_to_ != nullptr &&
         CompareKeys(key, appended_to_->keys[appended_to_->count.get() - 1].get()->key()) > 0;
}

Leaf& RecordTree::Approach(std::string_view key, Sequence sequence) {
  const bool is_append = IsAppend(key);
  NodeHeader* node = root_.get();
  for (uint32_t height = node->height; height > 0; --height) {
    auto& branch = static_cast<Branch&>(*node);
    const uint32_t slot = is_append ? branch.count.get() : ChildSlot(branch, Goal::kHolding, key);
    node = is_append ? branch.children[slot].get() : PrefetchedChild(branch, slot);
    branch.newest[slot].set(sequence);
  }
  return static_cast<Leaf&>(*node);
}

const Record* RecordTree::Add(std::string_view key, const Entry& entry, Leaf& approached) {
  Leaf& leaf = IsFull(approached) ? LeafWithRoom(key, entry.sequence) : approached;
  const SlotSearch found = &leaf == appended_to_ && IsAppend(key)
                               ? SlotSearch{leaf.count.get(), false}
                               : leaf.Search(key);
  appended_to_ = leaf.next.get() == nullptr && found.slot == leaf.count.get() ? &leaf : nullptr;
  if (found.exact) {
    Racy<const Record*>& newest = leaf.keys[found.slot];
    newest.set(Record::Make(arena_, key, entry, newest.get()));
    return newest.get();
  }
  const Record* const record = Record::Make(arena_, key, entry, nullptr);
  leaf.ToggleWriting();
  leaf.InsertKey(found.slot, record, key);
  leaf.ToggleWriting();
  key_count_.set(key_count() + 1);
  return record;
}

// Splits the first full node on the way and starts again, so a parent always has room.
Leaf& RecordTree::LeafWithRoom(std::string_view key, Sequence sequence) {
  for (;;) {
    Branch* parent = nullptr;
    uint32_t slot = 0;
    NodeHeader* node = root_.get();
    while (!IsFull(*node)) {
      if (node->height == 0) return static_cast<Leaf&>(*node);
      parent = static_cast<Branch*>(node);
      slot = ChildSlot(*parent, Goal::kHolding, key);
      node = PrefetchedChild(*parent, slot);
      parent->newest[slot].set(sequence);
    }
    Split(parent != nullptr ? parent : &NewRoot(sequence), slot, *node, key);
  }
}

// Its one child is the present root. Readers learn of it once that has been split.
Branch& RecordTree::NewRoot(Sequence newest) {
  Branch& root = *arena_.New<Branch>();
  root.height = root_.get()->height + 1;
  root.children[0].set(root_.get());
  root.newest[0].set(newest);
  return root;
}

void RecordTree::Split(Branch* parent, uint32_t slot, NodeHeader& child, std::string_view key) {
  const bool new_root = &child == root_.get();
  parent->ToggleWriting();
  child.ToggleWriting();
  NodeHeader* const right = child.height == 0 ? SplitLeaf(static_cast<Leaf&>(child), key)
                                              : SplitBranch(static_cast<Branch&>(child));
  for (uint32_t i = parent->count.get(); i > slot; --i) {
    parent->children[i + 1].set(parent->children[i].get());
    parent->newest[i + 1].set(parent->newest[i].get());
  }
  parent->children[slot + 1].set(right);
  parent->newest[slot + 1].set(parent->newest[slot].get());
  parent->InsertKey(slot, right->low_fence, right->low_fence->key());
  // The top of the tree seldom splits, yet every search pays for its ties.
  if (parent->low_fence == nullptr || parent->high_fence.get() == nullptr) parent->SharpenHeads();
  if (new_root) root_.set(parent);
  child.ToggleWriting();
  parent->ToggleWriting();
}

NodeHeader* RecordTree::SplitLeaf(Leaf& leaf, std::string_view key) {
  // Keys that arrive in order would leave every leaf half empty.
  const bool appending = leaf.next.get() == nullptr && leaf.Search(key).slot == Leaf::kCapacity;
  const uint32_t slot = appending ? Leaf::kCapacity - 1 : Leaf::kCapacity / 2;
  Leaf* const right = arena_.New<Leaf>();
  leaf.SplitKeys(slot, slot, *right);
  right->next.set(leaf.next.get());
  leaf.next.set(right);
  return right;
}

NodeHeader* RecordTree::SplitBranch(Branch& branch) {
  constexpr uint32_t kFirstMoved = Branch::kCapacity / 2 + 1;
  Branch* const right = arena_.New<Branch>();
  for (uint32_t i = kFirstMoved; i <= Branch::kCapacity; ++i) {
    right->children[i - kFirstMoved].set(branch.children[i].get());
    right->newest[i - kFirstMoved].set(branch.newest[i].get());
  }
  branch.SplitKeys(kFirstMoved - 1, kFirstMoved, *right);
  return right;
}

}  // namespace siftdb::internal
