#include "bench/workload/ycsb.h"

#include <cmath>

namespace siftdb::bench {
namespace {

constexpr double kZipfianConstant = 0.99;
constexpr size_t kLongestScan = 100;

std::discrete_distribution<size_t> ZipfianRanks(size_t count) {
  // The weight is asked at the middle of each interval, which is 1, 2, 3 and so on.
  return {count, 0.5, static_cast<double>(count) + 0.5,
          [](double rank) { return std::pow(rank, -kZipfianConstant); }};
}

}  // namespace

Ycsb::Ycsb(Dataset& dataset)
    : dataset_(dataset),
      rank_(ZipfianRanks(dataset.keys())),
      by_rank_(dataset.Sample(dataset.keys())),
      to_insert_(dataset.Sample(dataset.keys())) {}

Script Ycsb::MakeScript(const YcsbWorkload& workload, size_t operations) {
  std::bernoulli_distribution is_other(workload.other_share);
  Script script(operations);
  for (size_t i = 0; i < operations; ++i) {
    Add(is_other(dataset_.random()) ? workload.other : workload.usual, script);
  }
  return script;
}

void Ycsb::Add(YcsbWorkload::Operation operation, Script& script) {
  const size_t rank = rank_(dataset_.random());
  const Position chosen = StoredKey(by_rank_[rank]);
  switch (operation) {
    using enum YcsbWorkload::Operation;
    case kRead:
      dataset_.AddGet(chosen, script);
      break;
    case kReadLatest:
      dataset_.AddGet(rank < inserted_.size() ? inserted_[inserted_.size() - 1 - rank] : chosen,
                      script);
      break;
    case kScan:
      dataset_.AddScan(chosen, 1 + dataset_.random()() % kLongestScan, script);
      break;
    case kUpdate:
      dataset_.AddPut(chosen, script);
      break;
    case kInsert:
      inserted_.push_back(MissingKey(to_insert_[inserted_.size() % to_insert_.size()]));
      dataset_.AddPut(inserted_.back(), script);
      break;
    case kReadModifyWrite:
      dataset_.AddGet(chosen, script);
      dataset_.AddPut(chosen, script);
      break;
  }
}

}  // namespace siftdb::bench
