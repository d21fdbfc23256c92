#include "memtable/record_tree.h"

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
    PrefetchBytes(bytes, sizeof(Branch));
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

const Record* RecordTree::Add(std::string_view key, const Entry& entry) {
  Leaf& leaf = LeafWithRoom(key);
  const SlotSearch found = leaf.Search(key);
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
Leaf& RecordTree::LeafWithRoom(std::string_view key) {
  for (;;) {
    Branch* parent = nullptr;
    uint32_t slot = 0;
    NodeHeader* node = root_.get();
    while (!IsFull(*node)) {
      if (node->height == 0) return static_cast<Leaf&>(*node);
      parent = static_cast<Branch*>(node);
      slot = ChildSlot(*parent, Goal::kHolding, key);
      node = PrefetchedChild(*parent, slot);
    }
    Split(parent, slot, *node, key);
  }
}

void RecordTree::Split(Branch* parent, uint32_t slot, NodeHeader& child, std::string_view key) {
  const bool new_root = parent == nullptr;
  if (new_root) {
    parent = arena_.New<Branch>();
    parent->height = child.height + 1;
    parent->children[0].set(&child);
  }
  parent->ToggleWriting();
  child.ToggleWriting();
  NodeHeader* const right = child.height == 0 ? SplitLeaf(static_cast<Leaf&>(child), key)
                                              : SplitBranch(static_cast<Branch&>(child));
  for (uint32_t i = parent->count.get(); i > slot; --i) {
    parent->children[i + 1].set(parent->children[i].get());
  }
  parent->children[slot + 1].set(right);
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
  }
  branch.SplitKeys(kFirstMoved - 1, kFirstMoved, *right);
  return right;
}

}  // namespace siftdb::internal
