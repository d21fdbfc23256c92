// A blocklist of URLs. The server keeps the list in a database, and gives each browser a filter of
// it. A browser asks the server only about the URLs that the filter lets through, so a false
// positive costs a request and never blocks a page.

#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "siftdb/db.h"
#include "siftdb/filter.h"

namespace {

std::string Url(int number) { return "https://example.com/downloads/" + std::to_string(number); }

// The list is known in full, so it can have the smallest kind of filter.
absl::StatusOr<siftdb::RibbonFilter> FilterOfKeys(siftdb::DB& db) {
  std::vector<siftdb::FilterKey> keys;
  siftdb::Iterator it = db.NewIterator();
  for (const auto [key, value] : it) keys.emplace_back(key);
  if (!it.status().ok()) return it.status();
  return siftdb::RibbonFilter::Build(keys, /*rate=*/0.001);
}

}  // namespace

int main() {
  constexpr int kListedUrls = 20'000;
  constexpr int kVisits = 100'000;

  // The server. Without `file_system`, its database would be on disk.
  const auto memory = std::make_shared<siftdb::MemoryFileSystem>();
  const auto blocklist = siftdb::DB::Open("blocklist", {.file_system = memory}).value();
  siftdb::WriteBatch listings;
  for (int i = 0; i < kListedUrls; ++i) listings.Put(Url(1000 * i), "malware");
  if (!blocklist->Write(listings).ok()) return 1;
  const std::string download = FilterOfKeys(*blocklist).value().Save();

  // A browser.
  const siftdb::RibbonFilter suspects = siftdb::RibbonFilter::Load(download).value();
  int requests = 0;
  int blocked = 0;
  for (int visit = 0; visit < kVisits; ++visit) {
    const std::string url = Url(visit);
    if (!suspects.MayContain(url)) continue;
    ++requests;
    if (blocklist->Contains(url).value()) ++blocked;
  }

  std::cout << "Of " << kVisits << " visits, " << blocked << " were blocked.\n"
            << "A filter of " << download.size() << " bytes saved " << kVisits - requests
            << " requests to the server.\n";
}
