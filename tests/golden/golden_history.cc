#include "tests/golden/golden_history.h"

#include <random>

#include "absl/strings/str_format.h"

namespace siftdb::test {
namespace {

std::string GoldenKey(int number) { return absl::StrFormat("golden/%05d", number); }

// Incompressible, and the same with every standard library.
std::string GoldenNoise(size_t size) {
  std::minstd_rand random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
  return bytes;
}

// Rewrites every `stride`th key, deletes the one after some, and gives "hot" another version.
GoldenBatch Revision(int stride) {
  GoldenBatch batch = {{"hot", absl::StrFormat("revision %d", stride)}};
  for (int i = 0; i < 1000; i += stride) {
    batch[GoldenKey(i)] = absl::StrFormat("%d in revision %d", i, stride);
    if (i % 10 == 0) batch[GoldenKey(i + 1)] = std::nullopt;
  }
  return batch;
}

}  // namespace

GoldenHistory MakeGoldenHistory() {
  GoldenBatch base = {{"", "the empty key"},
                      {std::string(3, '\0'), ""},
                      {"fills a table", GoldenNoise(33'000)},
                      {"\xff\xff", "the last key"},
                      {std::string(5000, 'k'), std::string(20'000, 'v')}};
  for (int i = 0; i < 1000; ++i) base[GoldenKey(i)] = absl::StrFormat("the first value of %d", i);
  return {
      .compacted = {base},
      .flushed = {Revision(7), Revision(11), Revision(13)},
      .logged = {Revision(17), {{"", std::nullopt}, {"noise", GoldenNoise(5000)}}, Revision(19)}};
}

Model ContentsAfter(const GoldenHistory& history) {
  Model contents;
  for (const auto* stage : {&history.compacted, &history.flushed, &history.logged}) {
    for (const GoldenBatch& batch : *stage) {
      for (const auto& [key, value] : batch) {
        contents.erase(key);
        if (value) contents.emplace(key, *value);
      }
    }
  }
  return contents;
}

}  // namespace siftdb::test
