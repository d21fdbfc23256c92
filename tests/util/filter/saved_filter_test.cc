// Saved filters. The files in data/ pin the formats: they change only with a new format version.
// Running these tests with SIFTDB_WRITE_GOLDEN set writes them anew.

#include "util/filter/library/saved_filter.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "gtest/gtest.h"
#include "tests/support/status_matchers.h"
#include "tests/util/filter/samples.h"

namespace siftdb::test {
namespace {

using namespace internal;

// Two Ribbon shards and four scalable layers.
constexpr size_t kGoldenKeys = 1000;
constexpr double kGoldenRate = 0.003;
constexpr uint64_t kGoldenSeed = 0x0123456789abcdef;

std::string SavedSample(const SampleKind& kind) {
  return kind.fill(NumberKeys(20), 0.01, 0).value()->Save();
}

TEST(SavedFilter, MatchesTheGoldenFiles) {
  const std::vector<FilterKey> stored = NumberKeys(kGoldenKeys);
  const std::vector<FilterKey> absent = NumberKeys(5000, kFirstAbsent);
  for (const SampleKind& kind : kSampleKinds) {
    SCOPED_TRACE(kind.name);
    ASSERT_OK_AND_ASSIGN(const auto made, kind.fill(stored, kGoldenRate, kGoldenSeed));
    const auto path = (std::filesystem::path(SIFTDB_GOLDEN_FILTERS) / kind.name).concat(".filter");
    if (std::getenv("SIFTDB_WRITE_GOLDEN") != nullptr)
      std::ofstream(path, std::ios::binary) << made->Save();

    std::ifstream file(path, std::ios::binary);
    const std::string golden(std::istreambuf_iterator<char>(file), {});
    EXPECT_TRUE(made->Save() == golden);
    ASSERT_OK_AND_ASSIGN(const auto loaded, Filter::Load(golden));
    EXPECT_EQ(loaded->kind(), kind.name);
    EXPECT_EQ(CountPassed(*loaded, stored), stored.size());
    EXPECT_EQ(loaded->MayContainBatch(absent), made->MayContainBatch(absent));
    EXPECT_EQ(loaded->EstimatedCount(), made->EstimatedCount());
    EXPECT_EQ(loaded->capacity(), made->capacity());
    EXPECT_TRUE(loaded->Save() == golden);
  }
}

TEST(SavedFilter, EveryFlippedBitAndWrongLengthIsDataLoss) {
  for (const SampleKind& kind : kSampleKinds) {
    std::string bytes = SavedSample(kind);
    for (size_t at = 0; at < bytes.size(); ++at) {
      ASSERT_TRUE(absl::IsDataLoss(Filter::Load(bytes.substr(0, at)).status())) << kind.name << at;
      for (int bit = 0; bit < 8; ++bit) {
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << bit);
        ASSERT_TRUE(absl::IsDataLoss(Filter::Load(bytes).status())) << kind.name << at;
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << bit);
      }
    }
    EXPECT_TRUE(absl::IsDataLoss(Filter::Load(bytes + '\n').status())) << kind.name;
  }
}

TEST(SavedFilter, TellsOtherKindsAndNewerFormatsFromDamage) {
  const std::string saved = SavedSample(SampleKind::Of<CuckooFilter>());
  EXPECT_TRUE(HasCode(BloomFilter::Load(saved), absl::StatusCode::kInvalidArgument,
                      "a cuckoo filter, not a bloom filter"));

  std::string payload(OpenEnvelope(saved, kSavedFilterFormat).value());
  EnvelopeFormat newer = kSavedFilterFormat;
  ++newer.version;
  EXPECT_TRUE(HasCode(Filter::Load(CloseEnvelope(payload, newer)), absl::StatusCode::kUnimplemented,
                      "version 2"));
  EXPECT_TRUE(HasCode(Filter::Load(CloseEnvelope(payload + '\0', kSavedFilterFormat)),
                      absl::StatusCode::kDataLoss, "malformed"));
  payload[0] = 6;
  EXPECT_TRUE(HasCode(Filter::Load(CloseEnvelope(payload, kSavedFilterFormat)),
                      absl::StatusCode::kUnimplemented, "kind 6"));
}

}  // namespace
}  // namespace siftdb::test
