// A database of values that are large enough for value files.

#ifndef SIFTDB_TESTS_DB_FEATURES_LARGE_VALUE_FIXTURE_H_
#define SIFTDB_TESTS_DB_FEATURES_LARGE_VALUE_FIXTURE_H_

#include <cstdint>
#include <string>

#include "tests/db/features/fixture.h"

namespace siftdb::test {

class LargeValueFixture : public FeatureTest {
 protected:
  static constexpr size_t kValueBytes = 8 << 10;

  // In an order that mixes near keys with far ones. `count` must not be a multiple of 7919.
  absl::Status StoreLarge(uint64_t count, uint64_t stride = 1, size_t bytes = kValueBytes) {
    for (uint64_t i = 0; i < count; ++i)
      SIFTDB_RETURN_IF_ERROR(Store(NumberedKey(i * 7919 % count * stride), random_.Bytes(bytes)));
    return absl::OkStatus();
  }

  uint64_t LiveBytes() const {
    uint64_t bytes = 0;
    for (const auto& [key, value] : model_) bytes += key.size() + value.size();
    return bytes;
  }

  // What `work` reads of value files.
  template <typename Work>
  uint64_t ValueReadsOf(Work work) {
    uint64_t reads = 0;
    files_.Observe([&](const Io& io) {
      reads += io.kind == IoKind::kRead && io.path.extension() == ".blob" ? 1 : 0;
    });
    work();
    files_.Observe(nullptr);
    return reads;
  }

  void FlipBitAt(const std::filesystem::path& path, size_t offset) {
    std::string bytes = files_.ReadFile(path);
    bytes.at(offset) ^= 1;
    files_.WriteFile(path, bytes);
  }

  std::filesystem::path FirstValueFile() const {
    for (const auto& [path, contents] : files_.Files()) {
      if (path.extension() == ".blob") return path;
    }
    return {};
  }
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_FEATURES_LARGE_VALUE_FIXTURE_H_
