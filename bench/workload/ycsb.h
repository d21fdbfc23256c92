// The six core workloads of the Yahoo! Cloud Serving Benchmark, on whole 100-byte values.
//
// Keys are chosen with Zipfian weights (constant 0.99), and the popular ones are scattered over
// the key range. The dataset must be filled, and must outlive this object.

#ifndef SIFTDB_BENCH_WORKLOAD_YCSB_H_
#define SIFTDB_BENCH_WORKLOAD_YCSB_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

#include "bench/workload/dataset.h"
#include "bench/workload/script.h"

namespace siftdb::bench {

struct YcsbWorkload {
  enum class Operation : uint8_t { kRead, kReadLatest, kScan, kUpdate, kInsert, kReadModifyWrite };

  std::string_view name;
  Operation usual;
  Operation other;
  double other_share;
};

inline constexpr std::array<YcsbWorkload, 6> kYcsbWorkloads = [] {
  using enum YcsbWorkload::Operation;
  return std::array<YcsbWorkload, 6>{{
      {"ycsb_a", kRead, kUpdate, 0.5},
      {"ycsb_b", kRead, kUpdate, 0.05},
      {"ycsb_c", kRead, kUpdate, 0},
      {"ycsb_d", kReadLatest, kInsert, 0.05},
      {"ycsb_e", kScan, kInsert, 0.05},
      {"ycsb_f", kRead, kReadModifyWrite, 0.5},
  }};
}();

class Ycsb {
 public:
  explicit Ycsb(Dataset& dataset);

  Script MakeScript(const YcsbWorkload& workload, size_t operations);

 private:
  void Add(YcsbWorkload::Operation operation, Script& script);

  Dataset& dataset_;
  std::discrete_distribution<size_t> rank_;
  std::vector<uint32_t> by_rank_;
  std::vector<uint32_t> to_insert_;
  std::vector<Position> inserted_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_WORKLOAD_YCSB_H_
