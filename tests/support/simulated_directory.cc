#include "tests/support/simulated_directory.h"

#include <utility>

namespace siftdb::test {
namespace {

void ApplyChange(const SimulatedDirectory::Entries& change, SimulatedDirectory::Entries& entries) {
  for (const auto& [name, file] : change) {
    if (file) {
      entries[name] = file;
    } else {
      entries.erase(name);
    }
  }
}

void Supersede(const SimulatedDirectory::Entries& change,
               std::vector<SimulatedDirectory::Entries>& older_changes) {
  for (auto& older : older_changes) {
    for (const auto& [name, file] : change) older.erase(name);
  }
}

}  // namespace

std::shared_ptr<SimulatedFile> SimulatedDirectory::Find(const std::string& name) const {
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? nullptr : entry->second;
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

SimulatedDirectory SimulatedDirectory::Clone() const {
  std::map<const SimulatedFile*, std::shared_ptr<SimulatedFile>> copies;
  const auto detach = [&](Entries& entries) {
    for (auto& [name, file] : entries) {
      if (!file) continue;
      std::shared_ptr<SimulatedFile>& copy = copies[file.get()];
      if (!copy) copy = std::make_shared<SimulatedFile>(*file);
      file = copy;
    }
  };
  SimulatedDirectory clone = *this;
  detach(clone.entries_);
  detach(clone.durable_);
  for (Entries& change : clone.abandoned_) detach(change);
  for (Entries& change : clone.unsynced_) detach(change);
  return clone;
}

SimulatedDirectory SimulatedDirectory::AfterPowerLoss(Luck& luck) const {
  const double odds = luck.DrawOdds();
  Entries survivors = durable_;
  for (const auto* changes : {&abandoned_, &unsynced_}) {
    for (const Entries& change : *changes) {
      if (luck.Survives(odds)) ApplyChange(change, survivors);
    }
  }
  for (auto& [name, file] : survivors) {
    file = std::make_shared<SimulatedFile>(file->AfterPowerLoss(luck));
  }
  SimulatedDirectory image;
  image.ChangeDurably(survivors);
  return image;
}

}  // namespace siftdb::test
