// Runs `kGet` and `kMiss` steps through an engine's batched lookup, and checks every answer in
// full.

#ifndef SIFTDB_BENCH_COMPARE_BATCH_SESSION_H_
#define SIFTDB_BENCH_COMPARE_BATCH_SESSION_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "bench/compare/store.h"
#include "bench/workload/script.h"

namespace siftdb::bench {

inline constexpr size_t kBatchKeys = 64;

// `EngineClient::MultiGet(keys, found)` calls `found(index, value)` for each key that is present.
template <typename EngineClient>
class BatchSession final : public Session {
 public:
  template <typename... Arguments>
  explicit BatchSession(Arguments&&... arguments)
      : client_(std::forward<Arguments>(arguments)...) {}

  void Run(Steps steps) override {
    for (size_t first = 0; first < steps.size(); first += kBatchKeys)
      RunBatch(steps.subspan(first, std::min(kBatchKeys, steps.size() - first)));
  }

 private:
  void RunBatch(Steps batch) {
    uint64_t awaited = 0;  // a bit for each key that must be found
    for (size_t i = 0; i < batch.size(); ++i) {
      keys_[i] = batch[i].key();
      awaited |= uint64_t{batch[i].action() == Action::kGet} << i;
    }
    client_.MultiGet(std::span(keys_).first(batch.size()),
                     [&](size_t index, std::string_view value) {
                       const uint64_t bit = uint64_t{1} << index;
                       if ((awaited & bit) == 0 || value != batch[index].value())
                         FailAt(batch[index]);
                       awaited ^= bit;
                     });
    if (awaited != 0) FailAt(batch[std::countr_zero(awaited)]);
  }

  EngineClient client_;
  std::array<std::string_view, kBatchKeys> keys_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_BATCH_SESSION_H_
