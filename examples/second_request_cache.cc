// A cache that admits a page only on its second request. Pages that are asked for once then evict
// nothing, and remembering them takes a few bits each in a Bloom filter.

#include <iostream>
#include <list>
#include <random>
#include <string>
#include <unordered_map>

#include "siftdb/filter.h"

namespace {

// Evicts the page that was used longest ago.
class Cache {
 public:
  explicit Cache(size_t capacity) : capacity_(capacity) {}

  bool Find(const std::string& page) {
    const auto found = places_.find(page);
    if (found == places_.end()) return false;
    by_last_use_.splice(by_last_use_.end(), by_last_use_, found->second);
    return true;
  }

  void Admit(const std::string& page) {
    if (places_.size() == capacity_) {
      places_.erase(by_last_use_.front());
      by_last_use_.pop_front();
    }
    places_[page] = by_last_use_.insert(by_last_use_.end(), page);
  }

 private:
  size_t capacity_;
  std::list<std::string> by_last_use_;
  std::unordered_map<std::string, std::list<std::string>::iterator> places_;
};

// Remembers recent requests. It forgets them all whenever it is full, which keeps its rate low.
class Doorkeeper {
 public:
  explicit Doorkeeper(size_t capacity)
      : seen_(siftdb::BloomFilter::Create(capacity, /*rate=*/0.01).value()) {}

  bool IsRepeat(const std::string& page) {
    if (!seen_.Add(page)) return true;
    if (++count_ == seen_.capacity()) {
      seen_.Clear();
      count_ = 0;
    }
    return false;
  }

  size_t size_bytes() const { return seen_.size_bytes(); }

 private:
  siftdb::BloomFilter seen_;
  size_t count_ = 0;
};

}  // namespace

int main() {
  constexpr int kRequests = 100'000;
  constexpr size_t kPopularPages = 800;
  constexpr size_t kCachedPages = 1000;

  Cache eager(kCachedPages);
  Cache wary(kCachedPages);
  Doorkeeper doorkeeper(4 * kCachedPages);
  int eager_misses = 0;
  int wary_misses = 0;

  std::mt19937 random;
  for (int request = 0; request < kRequests; ++request) {
    // Every other request is for a page that no one asks for again.
    const std::string page = request % 2 == 0
                                 ? "/popular/" + std::to_string(random() % kPopularPages)
                                 : "/archive/" + std::to_string(request);
    if (!eager.Find(page)) {
      ++eager_misses;
      eager.Admit(page);
    }
    if (!wary.Find(page)) {
      ++wary_misses;
      if (doorkeeper.IsRepeat(page)) wary.Admit(page);
    }
  }

  std::cout << "Of " << kRequests << " requests, " << eager_misses
            << " missed a cache that admits on the first, and " << wary_misses
            << " one that admits on the second.\n"
            << "A filter of " << doorkeeper.size_bytes() << " bytes saved "
            << eager_misses - wary_misses << " misses.\n";
}
