// Usage: busy_writer DB SEED
// Writes in every way that the change feed tells of, until it is killed.

#include <chrono>
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "siftdb/db.h"
#include "util/base/status.h"

namespace {

using siftdb::Family;

absl::Status WriteForEver(const std::string& path, uint64_t seed) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db,
                          siftdb::DB::Open(path, {.write_buffer_size = 1 << 17,
                                                  .time_to_live = std::chrono::hours(1),
                                                  .history_bytes = 1 << 30}));
  // A commit that is applied twice, or never, shows in these sums.
  const siftdb::FamilyOptions counters{.merge_operator = siftdb::CounterOperator()};
  SIFTDB_ASSIGN_OR_RETURN(Family sums, db->OpenOrCreateFamily("sums", counters));
  std::mt19937_64 random(seed);
  for (uint64_t step = 1;; ++step) {
    const std::string key = std::to_string(random() % 500);
    siftdb::WriteBatch batch;
    batch.Put(key, std::string(random() % 50 == 0 ? 5000 : 30, static_cast<char>('a' + step % 26)));
    batch.In(sums).Merge(key.substr(0, 1), "1");
    if (step % 9 == 0) batch.Delete(std::to_string(random() % 500));
    if (step % 199 == 0) batch.DeleteRange(key, key + "5");
    SIFTDB_RETURN_IF_ERROR(db->Write(batch, {.skip_log = seed % 4 == 3 && step == 300}));
    if (step == 200) {
      const std::string name = "extra " + std::to_string(seed / 2);
      SIFTDB_ASSIGN_OR_RETURN(Family extra, db->OpenOrCreateFamily(name));
      SIFTDB_RETURN_IF_ERROR(seed % 2 == 0 ? extra.Put(key, "extra") : db->DropFamily(name));
    }
    if (step % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (step == 400) std::cout << "going\n" << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3) std::cerr << WriteForEver(argv[1], std::stoull(argv[2])) << '\n';
  return 1;
}
