// The trees of a database's families. Safe to share between threads.

#ifndef SIFTDB_DB_TREE_FOREST_H_
#define SIFTDB_DB_TREE_FOREST_H_

#include <memory>
#include <string_view>
#include <vector>

#include "db/tree/tree.h"
#include "siftdb/stats.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

using Trees = std::vector<std::shared_ptr<Tree>>;

// Adds what has been counted for a tree since it was opened.
void AddCounts(Tree& tree, Stats& stats);

class Forest {
 public:
  // By id, so the default one first. Any of them may be closed at any moment.
  Trees trees() const;
  // Null if there is none.
  std::shared_ptr<Tree> Find(std::string_view name) const;
  bool Holds(const Tree& tree) const;

  // The counts of every tree that it has had.
  Stats Counts() const;

  // Also of removed trees that some handle still has.
  void ReleaseOldViews() const;

  // Its id must be the highest.
  void Add(std::shared_ptr<Tree> tree);
  void Remove(Tree& tree);

 private:
  mutable Mutex mutex_;
  Trees trees_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::weak_ptr<Tree>> removed_ ABSL_GUARDED_BY(mutex_);
  Stats removed_counts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_FOREST_H_
