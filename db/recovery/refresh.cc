#include "db/recovery/refresh.h"

#include <algorithm>
#include <memory>

namespace siftdb::internal {

void Adopt(const Recovered& recovered, Forest& forest) {
  for (const std::shared_ptr<Tree>& tree : forest.trees()) {
    if (std::ranges::binary_search(recovered.families, tree->id(), {}, &TreeContents::id)) continue;
    tree->Close(Tree::End::kDropped);
    forest.Remove(*tree);
  }
  for (const TreeContents& family : recovered.families) {
    const std::shared_ptr<Tree> tree = forest.Find(family.name);
    if (tree == nullptr) {
      forest.Add(std::make_shared<Tree>(family, recovered.store->ledger()));
    } else {
      tree->Replace(family);
    }
  }
}

}  // namespace siftdb::internal
