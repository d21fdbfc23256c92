// Threads that work at the same time and each end with a status. One thread directs a crew.

#ifndef SIFTDB_TESTS_SOAK_CREW_H_
#define SIFTDB_TESTS_SOAK_CREW_H_

#include <atomic>
#include <functional>
#include <future>
#include <vector>

#include "absl/status/status.h"

namespace siftdb::test {

class Crew {
 public:
  using Job = std::function<absl::Status()>;

  ~Crew() { Finish().IgnoreError(); }

  // Runs `job` once, on a thread of its own.
  void Start(Job job);

  // Runs `job` again and again, until it fails or all that were started once have ended.
  void Repeat(Job job);

  // Waits for every thread. Returns an error if any did.
  absl::Status Finish();

 private:
  std::atomic<bool> finished_ = false;
  std::vector<std::future<absl::Status>> started_;
  std::vector<std::future<absl::Status>> repeated_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_CREW_H_
