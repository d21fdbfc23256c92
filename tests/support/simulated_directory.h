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

class SimulatedDirectory {
 public:
  using Entries = std::map<std::string, std::shared_ptr<SimulatedFile>>;

  const Entries& entries() const { return entries_; }
  // Null if there is none.
  std::shared_ptr<SimulatedFile> Find(const std::string& name) const;

  // Points each name at its file, or removes it if that is null. One call survives a power loss
  // whole or not at all, which makes a rename atomic.
  void Change(Entries change);
  // The same, durable at once, and without syncing any other change.
  void ChangeDurably(const Entries& change);

  void Sync();
  // No later sync saves the changes made so far.
  void FailSync();

  // Neither copy shares a file with the original.
  SimulatedDirectory Clone() const;
  SimulatedDirectory AfterPowerLoss(Luck& luck) const;

 private:
  void MakeDurable(const Entries& change);

  Entries entries_;
  Entries durable_;
  std::vector<Entries> abandoned_;  // oldest first, and all older than the next
  std::vector<Entries> unsynced_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_SIMULATED_DIRECTORY_H_
