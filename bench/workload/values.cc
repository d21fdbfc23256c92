#include "bench/workload/values.h"

#include <algorithm>
#include <random>

namespace siftdb::bench {
namespace {

constexpr size_t kPoolBytes = 256 << 10;

// The pool is made of phrases: this many random characters, said twice.
constexpr size_t kPhraseBytes = 50;

}  // namespace

// An odd count of slices lets the even positions use them all.
ValuePool::ValuePool(size_t value_bytes)
    : value_bytes_(value_bytes), slices_((kPoolBytes / value_bytes) | 1) {
  std::mt19937_64 random(value_bytes);
  std::uniform_int_distribution<int> printable(' ', '~');
  std::string phrase(kPhraseBytes, '\0');
  while (pool_.size() < slices_ * value_bytes_) {
    std::ranges::generate(phrase, [&] { return static_cast<char>(printable(random)); });
    pool_.append(phrase).append(phrase);
  }
}

std::string_view ValuePool::Value(Position position, uint8_t version) const {
  // A rewrite jumps far from its neighbours' slices.
  const size_t slice = (static_cast<size_t>(position) + version * (slices_ / 3 + 1)) % slices_;
  return {&pool_[slice * value_bytes_], value_bytes_};
}

}  // namespace siftdb::bench
