// Plays a `FamilyMix` on one family, and keeps count of what it has asked for. For one thread.

#ifndef SIFTDB_TESTS_CLIFFS_FAMILY_DRIVER_H_
#define SIFTDB_TESTS_CLIFFS_FAMILY_DRIVER_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "siftdb/db.h"
#include "tests/cliffs/live_data.h"
#include "tests/cliffs/scenario.h"
#include "util/base/clock.h"

namespace siftdb::test {

// A position in `weights`, each as likely as its weight.
size_t DrawWeighted(std::mt19937_64& random, std::span<const uint64_t> weights);

class FamilyDriver {
 public:
  struct Setup {
    uint64_t seed;
    uint64_t expected_bytes;  // about how much it will be asked to write
    std::chrono::milliseconds run_time;
    std::shared_ptr<MemoryFileSystem> files;
    internal::Clock* clock;
  };

  FamilyDriver(Family family, const FamilyMix& mix, const Setup& setup);

  // One operation. `DataLoss` if the database gives a wrong answer.
  absl::Status Step();
  absl::Status RunPurge();
  // To be called whenever the clock has moved.
  void Expire();
  // Compares every key, and the size of its value, with `live()`.
  absl::Status Verify();

  Family& family() { return family_; }
  const FamilyMix& mix() const { return mix_; }
  const LiveData& live() const { return live_; }
  uint64_t bytes_put() const { return bytes_put_; }
  uint64_t seeks() const { return seeks_; }
  uint64_t popped_keys() const { return popped_keys_; }

 private:
  uint64_t Below(uint64_t limit) { return random_() % limit; }
  std::string NextKey();
  std::string AnyKey();
  std::string_view NextValue();

  absl::Status Write(Operation operation, const std::string& key, std::string_view value);
  absl::Status Delete(const std::string& key);
  absl::Status DeleteRange(const std::string& begin, const std::string& end);
  absl::Status DeleteKeysFrom(const std::string& begin, uint64_t count);
  absl::Status Pop();
  absl::Status Seek();
  absl::Status Ingest();

  Family family_;
  FamilyMix mix_;
  Setup setup_;
  std::mt19937_64 random_;
  std::string noise_;
  uint64_t keys_per_stream_;       // where the order is random
  std::vector<uint64_t> written_;  // to each stream, where it is not
  LiveData live_;
  uint64_t bytes_put_ = 0;
  uint64_t seeks_ = 0;
  uint64_t popped_keys_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_CLIFFS_FAMILY_DRIVER_H_
