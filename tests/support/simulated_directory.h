// One directory of a `SimulatedFileSystem`: the names that lookups see, and the changes to them
// that a power loss may undo. For one thread at a time.

#ifndef SIFTDB_TESTS_SUPPORT_SIMULATED_DIRECTORY_H_
#define SIFTDB_TESTS_SUPPORT_SIMULATED_DIRECTORY_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/simulated_file.h"

namespace siftdb::test {

class SimulatedDirectory;

// What a name leads to: one of the two, or nothing.
struct SimulatedNode {
  std::shared_ptr<SimulatedFile> file = nullptr;
  std::shared_ptr<SimulatedDirectory> directory = nullptr;

  explicit operator bool() const { return file || directory; }
};

class SimulatedDirectory {
 public:
  using Entries = std::map<std::string, SimulatedNode>;

  const Entries& entries() const { return entries_; }
  SimulatedNode Find(const std::string& name) const;

  // A removed directory may still be open, but takes no new names.
  bool removed() const { return removed_; }
  void MarkRemoved() { removed_ = true; }

  // Points each name at its node, or removes it if that is empty. One call survives a power loss
  // whole or not at all, which makes a rename atomic.
  void Change(Entries change);
  // The same, durable at once, and without syncing any other change.
  void ChangeDurably(const Entries& change);

  void Sync();
  // No later sync saves the changes made so far.
  void FailSync();

  // Copies of the whole tree, which share nothing with it. Names of one file stay so.
  SimulatedDirectory Clone() const;
  SimulatedDirectory AfterPowerLoss(Luck& luck) const;

 private:
  class Copier;

  void MakeDurable(const Entries& change);

  Entries entries_;
  Entries durable_;
  std::vector<Entries> abandoned_;  // oldest first, and all older than the next
  std::vector<Entries> unsynced_;
  bool removed_ = false;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_SIMULATED_DIRECTORY_H_
