// Guards a slow backend from lookups of ids that it does not have. A Bloom filter of its ids
// answers nearly all of those from memory, and never turns a real id away.

#include <iostream>
#include <optional>
#include <string>
#include <unordered_map>

#include "siftdb/filter.h"

namespace {

// Stands in for a service across the network.
class Backend {
 public:
  void Insert(const std::string& id, const std::string& name) { names_[id] = name; }

  std::optional<std::string> Find(const std::string& id) {
    ++round_trips_;
    const auto found = names_.find(id);
    return found == names_.end() ? std::nullopt : std::optional(found->second);
  }

  int round_trips() const { return round_trips_; }

 private:
  std::unordered_map<std::string, std::string> names_;
  int round_trips_ = 0;
};

// Every insert must come through here, or the filter would deny that id.
class Guard {
 public:
  Guard(Backend& backend, int expected_ids)
      : backend_(backend), ids_(siftdb::BloomFilter::Create(expected_ids, /*rate=*/0.01).value()) {}

  void Insert(const std::string& id, const std::string& name) {
    ids_.Add(id);  // first, so that the backend never has an id that the filter lacks
    backend_.Insert(id, name);
  }

  std::optional<std::string> Find(const std::string& id) {
    return ids_.MayContain(id) ? backend_.Find(id) : std::nullopt;
  }

  size_t size_bytes() const { return ids_.size_bytes(); }

 private:
  Backend& backend_;
  siftdb::BloomFilter ids_;
};

}  // namespace

int main() {
  constexpr int kUsers = 10'000;
  constexpr int kLookups = 100'000;

  Backend backend;
  Guard guard(backend, kUsers);
  for (int user = 0; user < kUsers; ++user) guard.Insert(std::to_string(10 * user), "a name");

  // A crawler tries every id in turn, and nine in ten are unused.
  int found = 0;
  for (int id = 0; id < kLookups; ++id) {
    if (guard.Find(std::to_string(id)).has_value()) ++found;
  }

  std::cout << kLookups << " lookups found " << found << " users.\n"
            << "A filter of " << guard.size_bytes() << " bytes saved "
            << kLookups - backend.round_trips() << " round trips.\n";
}
