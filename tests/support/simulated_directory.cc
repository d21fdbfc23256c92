#include "tests/support/simulated_directory.h"

#include <utility>

namespace siftdb::test {
namespace {

void ApplyChange(const SimulatedDirectory::Entries& change, SimulatedDirectory::Entries& entries) {
  for (const auto& [name, node] : change) {
    if (node) {
      entries[name] = node;
    } else {
      entries.erase(name);
    }
  }
}

void Supersede(const SimulatedDirectory::Entries& change,
               std::vector<SimulatedDirectory::Entries>& older_changes) {
  for (auto& older : older_changes) {
    for (const auto& [name, node] : change) older.erase(name);
  }
}

}  // namespace

SimulatedNode SimulatedDirectory::Find(const std::string& name) const {
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? SimulatedNode{} : entry->second;
}

void SimulatedDirectory::Change(Entries change) {
  ApplyChange(change, entries_);
  unsynced_.push_back(std::move(change));
}

void SimulatedDirectory::ChangeDurably(const Entries& change) {
  ApplyChange(change, entries_);
  Supersede(change, unsynced_);
  MakeDurable(change);
}

void SimulatedDirectory::Sync() {
  for (const Entries& change : std::exchange(unsynced_, {})) MakeDurable(change);
}

void SimulatedDirectory::FailSync() {
  for (Entries& change : std::exchange(unsynced_, {})) abandoned_.push_back(std::move(change));
}

void SimulatedDirectory::MakeDurable(const Entries& change) {
  ApplyChange(change, durable_);
  Supersede(change, abandoned_);
}

// Copies each file and directory once, however many names and changes lead to it.
class SimulatedDirectory::Copier {
 public:
  // With `luck`, the copies are what a power loss leaves.
  explicit Copier(Luck* luck) : luck_(luck) {}

  SimulatedDirectory Copy(const SimulatedDirectory& original) {
    return luck_ != nullptr ? Survivors(original) : Everything(original);
  }

 private:
  SimulatedFile Copy(const SimulatedFile& original) {
    return luck_ != nullptr ? original.AfterPowerLoss(*luck_) : original;
  }

  SimulatedDirectory Everything(SimulatedDirectory copy) {
    Detach(copy.entries_);
    Detach(copy.durable_);
    for (Entries& change : copy.abandoned_) Detach(change);
    for (Entries& change : copy.unsynced_) Detach(change);
    return copy;
  }

  SimulatedDirectory Survivors(const SimulatedDirectory& original) {
    const double odds = luck_->DrawOdds();
    Entries survivors = original.durable_;
    for (const auto* changes : {&original.abandoned_, &original.unsynced_}) {
      for (const Entries& change : *changes) {
        if (luck_->Survives(odds)) ApplyChange(change, survivors);
      }
    }
    Detach(survivors);
    SimulatedDirectory image;
    image.ChangeDurably(survivors);
    return image;
  }

  void Detach(Entries& entries) {
    for (auto& [name, node] : entries) {
      Detach(node.file, files_);
      Detach(node.directory, directories_);
    }
  }

  template <typename T>
  void Detach(std::shared_ptr<T>& pointer, std::map<const T*, std::shared_ptr<T>>& copies) {
    if (!pointer) return;
    std::shared_ptr<T>& copy = copies[pointer.get()];
    if (!copy) copy = std::make_shared<T>(Copy(*pointer));
    pointer = copy;
  }

  Luck* const luck_;
  std::map<const SimulatedFile*, std::shared_ptr<SimulatedFile>> files_;
  std::map<const SimulatedDirectory*, std::shared_ptr<SimulatedDirectory>> directories_;
};

SimulatedDirectory SimulatedDirectory::Clone() const { return Copier(nullptr).Copy(*this); }

SimulatedDirectory SimulatedDirectory::AfterPowerLoss(Luck& luck) const {
  return Copier(&luck).Copy(*this);
}

}  // namespace siftdb::test
