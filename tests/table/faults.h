// All that is wrong with a table, as a list for a test to match.

#ifndef SIFTDB_TESTS_TABLE_FAULTS_H_
#define SIFTDB_TESTS_TABLE_FAULTS_H_

#include <optional>
#include <vector>

#include "table/read/verify.h"

namespace siftdb::test {

inline std::vector<absl::Status> FaultsOf(const internal::Table& table) {
  std::vector<absl::Status> faults;
  internal::ForEachFault(table, [&](const absl::Status& fault, std::optional<size_t> /*block*/) {
    faults.push_back(fault);
  });
  return faults;
}

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_TABLE_FAULTS_H_
