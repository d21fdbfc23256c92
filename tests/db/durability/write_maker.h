// Makes the writes that a workload's steps name, the same ones in every run.

#ifndef SIFTDB_TESTS_DB_DURABILITY_WRITE_MAKER_H_
#define SIFTDB_TESTS_DB_DURABILITY_WRITE_MAKER_H_

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "tests/db/durability/history.h"
#include "tests/support/model_generator.h"

namespace siftdb::test {

inline constexpr std::chrono::minutes kBriefLife{1};

class WriteMaker {
 public:
  // A write of `kind` to `family`, of a database that holds `contents`.
  Write Make(std::string_view kind, const std::string& family, const Contents& contents);

 private:
  Change PutOfNewKey(const std::string& family);
  std::string RandomKey();
  std::string PresentKey(const std::string& family, const Contents& contents);

  ModelGenerator random_{1};
  int new_keys_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_DURABILITY_WRITE_MAKER_H_
