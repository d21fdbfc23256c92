// A feed that skips what a user was already shown. Each user's history is one value in the store: a
// filter that grows with it. A false positive withholds a post, and none is ever shown twice.

#include <iostream>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "siftdb/db.h"
#include "siftdb/filter.h"

namespace {

using History = siftdb::ScalableBloomFilter;
using Posts = std::vector<std::string>;

absl::StatusOr<History> LoadHistory(siftdb::DB& db, const std::string& user) {
  const absl::StatusOr<std::string> saved = db.Get(user);
  if (saved.ok()) return History::Load(*saved);
  if (!absl::IsNotFound(saved.status())) return saved.status();
  return History::Create(/*first_capacity=*/100, /*rate=*/0.01);
}

// The candidates that are new to the user, which from now on are not. For one visit of a user at a
// time.
absl::StatusOr<Posts> TakeUnseen(siftdb::DB& db, const std::string& user, const Posts& candidates) {
  absl::StatusOr<History> history = LoadHistory(db, user);
  if (!history.ok()) return history.status();
  Posts unseen;
  for (const std::string& post : candidates) {
    const absl::StatusOr<bool> is_new = history->Add(post);
    if (!is_new.ok()) return is_new.status();
    if (*is_new) unseen.push_back(post);
  }
  if (absl::Status stored = db.Put(user, history->Save()); !stored.ok()) return stored;
  return unseen;
}

// Stands in for a ranking, which often proposes the same posts again.
Posts Recommend(std::mt19937& random) {
  Posts posts(50);
  for (std::string& post : posts) post = "posts/" + std::to_string(1'000'000'000 + random() % 2000);
  return posts;
}

}  // namespace

int main() {
  constexpr int kUsers = 20;
  constexpr int kVisits = 40;

  // Without `file_system`, the database would be on disk.
  const auto memory = std::make_shared<siftdb::MemoryFileSystem>();
  const auto db = siftdb::DB::Open("histories", {.file_system = memory}).value();

  std::mt19937 random;
  size_t shown = 0;
  size_t distinct = 0;
  size_t filter_bytes = 0;
  size_t list_bytes = 0;
  for (int number = 0; number < kUsers; ++number) {
    const std::string user = "users/" + std::to_string(number);
    std::set<std::string> proposed;  // the exact history, for comparison
    for (int visit = 0; visit < kVisits; ++visit) {
      const Posts candidates = Recommend(random);
      proposed.insert(candidates.begin(), candidates.end());
      shown += TakeUnseen(*db, user, candidates).value().size();
    }
    distinct += proposed.size();
    filter_bytes += db->Get(user).value().size();
    for (const std::string& post : proposed) list_bytes += post.size();
  }

  std::cout << "Showed " << shown << " of the " << distinct << " posts that were new to a user.\n"
            << "Filters of " << filter_bytes << " bytes saved " << list_bytes - filter_bytes
            << " bytes over lists of posts.\n";
}
