// What one family should hold, as changes are made to it and time passes. For one thread.
//
// A put or merge that expires acts as a deletion made in its place, so the key is left with the
// later operands alone.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_CONTENTS_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_CONTENTS_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/model_checks.h"
#include "tests/support/model_operators.h"
#include "util/base/clock.h"

namespace siftdb::test {

struct ModelChange {
  enum class Kind { kPut, kDelete, kDeleteRange, kMerge };

  Kind kind;
  std::string key;
  std::string argument = {};  // the value, upper bound or operand
};

class ModelContents {
 public:
  explicit ModelContents(ModelOperator merge_operator) : operator_(merge_operator) {}

  ModelOperator merge_operator() const { return operator_; }

  // The present keys and values. What is returned never changes.
  std::shared_ptr<const Model> Now() const { return values_; }

  void Apply(const ModelChange& change, internal::WallTime deadline = internal::kNever);

  // Time must not go backwards.
  void Expire(internal::WallTime now);

 private:
  struct Write {
    std::string argument;
    internal::WallTime deadline;
  };

  void Merge(const std::string& key, const std::string& operand);

  // Copied first if someone still holds the result of `Now`.
  Model& MutableValues();

  ModelOperator operator_;
  std::shared_ptr<Model> values_ = std::make_shared<Model>();
  // For each key whose value will change by itself: its first write with a deadline, and the merges
  // since.
  std::map<std::string, std::vector<Write>> expiring_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_CONTENTS_H_
