#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "db/format/file_names.h"
#include "db/catalog/manifest.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;
using namespace std::string_literals;
using absl::StatusCode;

ManifestState SampleManifest() {
  const FamilyOptions unusual{1 << 20,
                              {0, 0.01, FilterKind::kRibbon, 0, '/'},
                              Compression::kNone,
                              Compression::kZstd,
                              std::chrono::hours(1)};
  return {DatabaseId{0xdeadbeef},
          FileNumber{300},
          FamilyId{9},
          Sequence{77},
          {{FileNumber{7}, WalId{1}, 5000}, {FileNumber{299}, WalId{2}, std::nullopt}},
          {{FamilyId::kDefault,
            "default",
            {{.filter = {.bits_per_key = 7.25, .prefix_length = 4}}},
            Sequence{12345},
            {{0, FileNumber{5}, 1000, TableId{3}},
             {kLastLevel, FileNumber{4}, uint64_t{1} << 40, TableId{4}},
             {kRangeTombstoneLevel, FileNumber{6}, 200, TableId{5}}}},
           {FamilyId{1}, "other", {unusual, "its operator"}, kMaxSequence, {}}}};
}

TEST(ManifestState, ComesBackFromItsBytes) {
  // The last has the shortest lists there can be, which the bounds on their counts must allow.
  ManifestState densest;
  densest.logs.resize(100);
  densest.families[0].tables.resize(100);
  for (const ManifestState& state : {ManifestState(), SampleManifest(), densest}) {
    ASSERT_OK_AND_ASSIGN(const ManifestState decoded, ManifestState::Decode(state.Encode()));
    EXPECT_EQ(decoded, state);
  }
}

TEST(ManifestState, RefusesAPayloadOfAnyOtherLength) {
  const std::string sealed = SampleManifest().Encode();
  const std::string payload = sealed.substr(0, sealed.size() - kEnvelopeBytes);
  for (size_t size = 0; size <= payload.size() + 1; ++size) {
    const auto decoded =
        ManifestState::Decode(CloseEnvelope((payload + '\0').substr(0, size), kManifestFormat));
    ASSERT_TRUE(HasCode(decoded, size == payload.size() ? StatusCode::kOk : StatusCode::kDataLoss))
        << size;
  }
}

TEST(ManifestState, RefusesFieldsOutOfRange) {
  std::vector<ManifestState> wrong(9, SampleManifest());
  wrong[0].families.clear();
  wrong[1].families[0].id = FamilyId{1};
  wrong[2].families[0].tables[0].level = kLevelCount;
  wrong[3].families[0].flushed_sequence = kMaxSequence + 1;
  wrong[4].families[0].settings.options.filter.bits_per_key = -1;
  wrong[5].families[0].settings.options.filter.bits_per_key = kMaxFilterBitsPerKey + 1;
  wrong[6].families[0].settings.options.filter.bits_per_key = std::nan("");
  wrong[7].families[0].tables[0].level = kRangeTombstoneLevel;
  wrong[8].next_family_id = FamilyId{1};
  for (size_t i = 0; i < wrong.size(); ++i) {
    EXPECT_TRUE(HasCode(ManifestState::Decode(wrong[i].Encode()), StatusCode::kDataLoss)) << i;
  }
}

TEST(Manifest, StoresUpdatesDurablyAndRefusesThemAfterAFailure) {
  SimulatedFileSystem files;
  ASSERT_OK(files.CreateDirectories("/db"));
  ASSERT_OK_AND_ASSIGN(const auto directory, files.OpenDirectory("/db"));
  const auto stored = [&] {
    return ManifestState::Decode(files.SyncedOnly().ReadFile("/db/"s + kManifestName)).value();
  };
  const auto drop_a_log = [](ManifestState& state) { state.logs.pop_back(); };

  Manifest manifest(*directory, SampleManifest());
  EXPECT_EQ(manifest.NewFileName(FileKind::kTable).ToString(), "000300-deadbeef.sst");
  ASSERT_OK(manifest.Update(drop_a_log));
  EXPECT_EQ(stored().logs.size(), 1);
  EXPECT_EQ(stored().next_file_number, FileNumber{301});

  files.SetFault(Fault{});
  EXPECT_TRUE(HasCode(manifest.Update(drop_a_log), StatusCode::kInternal));
  EXPECT_TRUE(HasCode(manifest.Update(drop_a_log), StatusCode::kInternal));
  EXPECT_EQ(stored().logs.size(), 1);
  manifest.ForgetFailure();
  ASSERT_OK(manifest.Update(drop_a_log));
  EXPECT_EQ(stored().logs.size(), 0);
}

}  // namespace
}  // namespace siftdb::test
