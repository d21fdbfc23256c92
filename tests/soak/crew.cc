#include "tests/soak/crew.h"

#include <utility>

namespace siftdb::test {

void Crew::Start(Job job) { started_.push_back(std::async(std::launch::async, std::move(job))); }

void Crew::Repeat(Job job) {
  repeated_.push_back(std::async(std::launch::async, [this, job = std::move(job)] {
    absl::Status status = job();
    while (status.ok() && !finished_) status = job();
    return status;
  }));
}

absl::Status Crew::Finish() {
  absl::Status status;
  for (auto& result : std::exchange(started_, {})) status.Update(result.get());
  finished_ = true;
  for (auto& result : std::exchange(repeated_, {})) status.Update(result.get());
  return status;
}

}  // namespace siftdb::test
