// A list of operations, each with the answer that it must get, made before the clock starts.
//
// Steps and their keys lie in memory in the order of use, so that fetching the next costs next to
// nothing. A script owns its keys and borrows its values. Any number of threads may read one.

#ifndef SIFTDB_BENCH_WORKLOAD_SCRIPT_H_
#define SIFTDB_BENCH_WORKLOAD_SCRIPT_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "bench/support/check.h"

namespace siftdb::bench {

enum class Action : uint8_t {
  kPut,
  kAdmit,       // puts the key if it is absent, which it is
  kRepeat,      // the same, but it is present
  kGet,         // finds the value
  kMiss,        // finds nothing
  kSeek,        // lands on the key and value
  kNext,        // moves to the key and value
  kEnd,         // moves past the last key
  kEmptyRange,  // seeks with the key and the value as bounds, and finds nothing
};

class Step {
 public:
  Step(Action action, std::string_view key, std::string_view value)
      : key_(key.data()),
        value_(value.data()),
        value_bytes_(static_cast<uint32_t>(value.size())),
        key_bytes_(static_cast<uint16_t>(key.size())),
        action_(action) {}

  Action action() const { return action_; }
  std::string_view key() const { return {key_, key_bytes_}; }
  std::string_view value() const { return {value_, value_bytes_}; }

 private:
  const char* key_;
  const char* value_;
  uint32_t value_bytes_;
  uint16_t key_bytes_;
  Action action_;
};

// Ends the program for a wrong answer to `step`.
[[noreturn, gnu::cold]] inline void FailAt(const Step& step) {
  Fail("wrong answer at ", absl::CHexEscape(std::string(step.key())));
}

using Steps = std::span<const Step>;

class Script {
 public:
  explicit Script(size_t expected_steps = 0) { steps_.reserve(expected_steps); }

  void Add(Action action, std::string_view key, std::string_view value = {}) {
    steps_.emplace_back(action, Keep(key), value);
    payload_bytes_ += key.size() + value.size();
  }

  // A copy that lives as long as the script.
  std::string_view Keep(std::string_view key) {
    char* const copy = std::pmr::polymorphic_allocator<char>(keys_.get()).allocate(key.size());
    return {copy, key.copy(copy, key.size())};
  }

  Steps steps() const { return steps_; }

  // The sum of the keys' and values' lengths.
  size_t payload_bytes() const { return payload_bytes_; }

 private:
  using Arena = std::pmr::monotonic_buffer_resource;

  std::unique_ptr<Arena> keys_ = std::make_unique<Arena>();
  std::vector<Step> steps_;
  size_t payload_bytes_ = 0;
};

// The `index`th of `parts` equal pieces of `steps`, each a whole number of `unit` steps long.
inline Steps Part(Steps steps, size_t index, size_t parts, size_t unit = 1) {
  const size_t size = steps.size() / unit / parts * unit;
  return steps.subspan(index * size, size);
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_WORKLOAD_SCRIPT_H_
