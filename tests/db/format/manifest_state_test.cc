#include "db/format/manifest_state.h"

#include <cmath>
#include <string>
#include <vector>

#include "siftdb/limits.h"
#include "tests/db/format/manifest_samples.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

FamilyState& DefaultOf(ManifestState& state) { return state.families.at(FamilyId::kDefault); }

// Has the shortest lists there can be, which the bounds on their counts must allow.
ManifestState DensestManifest() {
  ManifestState state;
  for (uint64_t i = 0; i < 60; ++i) {
    state.wals[FileNumber{i}].number = FileNumber{i};
    DefaultOf(state).tables[FileNumber{60 + i}].number = FileNumber{60 + i};
  }
  return state;
}

absl::StatusOr<ManifestState> ThroughVersion1(const ManifestState& state) {
  return ManifestState::Decode(CloseEnvelope(Version1Payload(state), kVersion1Manifest));
}

TEST(ManifestState, ComesBackFromItsBytes) {
  for (const ManifestState& state : {ManifestState(), SampleManifest(), DensestManifest()}) {
    ASSERT_OK_AND_ASSIGN(const ManifestState decoded, ManifestState::Decode(state.Encode()));
    EXPECT_EQ(decoded, state);
  }
}

TEST(ManifestState, ReadsVersion1) {
  EXPECT_OK(ThroughVersion1(DensestManifest()));
  ASSERT_OK_AND_ASSIGN(ManifestState decoded, ThroughVersion1(SampleManifest()));
  auto& tables = DefaultOf(decoded).tables;
  EXPECT_GT(tables.at(FileNumber{3}).epoch, tables.at(FileNumber{5}).epoch);

  ManifestState expected = SampleManifest();
  expected.counters.last_sequence = kMaxSequence;  // the most that a family has flushed
  expected.history = {{}, kMaxSequence, kMaxSequence};
  expected.is_version1 = true;
  expected.clock.reset();
  expected.edit_log.reset();
  for (auto& [number, table] : DefaultOf(expected).tables) {
    table.global_deadline = kNever;
    table.epoch = tables.at(number).epoch;
    table.bounds.reset();
  }
  EXPECT_EQ(decoded, expected);
}

TEST(ManifestState, RefusesAPayloadOfAnyOtherLength) {
  const std::string sealed = SampleManifest().Encode();
  for (const auto& [payload, format] :
       {std::pair(sealed.substr(0, sealed.size() - kEnvelopeBytes), kManifestFormat),
        std::pair(Version1Payload(SampleManifest()), kVersion1Manifest)}) {
    for (size_t size = 0; size <= payload.size() + 1; ++size) {
      const auto decoded =
          ManifestState::Decode(CloseEnvelope((payload + '\0').substr(0, size), format));
      ASSERT_TRUE(
          HasCode(decoded, size == payload.size() ? StatusCode::kOk : StatusCode::kDataLoss))
          << size << " of version " << format.version;
    }
  }
}

TEST(ManifestState, RefusesFieldsOutOfRange) {
  std::vector<ManifestState> wrong(11, SampleManifest());
  wrong[0].families.clear();
  wrong[1].families.erase(FamilyId::kDefault);
  DefaultOf(wrong[2]).tables[FileNumber{3}].level = kLevelCount;
  DefaultOf(wrong[3]).flushed_sequence = kMaxSequence + 1;
  DefaultOf(wrong[4]).settings.options.filter.bits_per_key = -1;
  DefaultOf(wrong[5]).settings.options.filter.bits_per_key = kMaxFilterBitsPerKey + 1;
  DefaultOf(wrong[6]).settings.options.filter.bits_per_key = std::nan("");
  wrong[7].wals[FileNumber{3}].number = FileNumber{3};
  wrong[8].counters.next_family_id = FamilyId{1};
  wrong[9].families[FamilyId{1}].name = kDefaultFamily;
  wrong[10].families[FamilyId{1}].tables = DefaultOf(wrong[10]).tables;
  for (size_t i = 0; i < wrong.size(); ++i) {
    EXPECT_TRUE(HasCode(ManifestState::Decode(wrong[i].Encode()), StatusCode::kDataLoss)) << i;
    EXPECT_TRUE(HasCode(ThroughVersion1(wrong[i]), StatusCode::kDataLoss)) << i;
  }
}

TEST(ManifestState, AppliesEveryFieldOfAnEdit) {
  ManifestState state = SampleManifest();
  const ManifestEdit edit = SampleEdit();
  ASSERT_OK(state.Check(edit));
  state.Apply(edit);

  EXPECT_OK(state.CheckWhole());
  EXPECT_EQ(state.counters, edit.counters);
  EXPECT_EQ(state.clock, edit.clock);
  EXPECT_EQ(state.wals.at(FileNumber{299}).final_size_bytes, 28);
  EXPECT_THAT(state.ListedFiles(),
              testing::ElementsAre(FileNumber{3}, FileNumber{5}, FileNumber{6}, FileNumber{7},
                                   FileNumber{8}, FileNumber{299}, FileNumber{301}, FileNumber{302},
                                   FileNumber{303}));
  EXPECT_EQ(DefaultOf(state).tables.at(FileNumber{5}), edit.families[0].added_tables[0]);
  EXPECT_EQ(DefaultOf(state).settings, edit.families[0].settings);
  EXPECT_EQ(DefaultOf(state).flushed_sequence, edit.families[0].flushed_sequence);
  EXPECT_FALSE(state.families.contains(FamilyId{1}));
  EXPECT_EQ(state.families.at(FamilyId{9}).name, edit.families[2].created_as);
}

TEST(ManifestState, AnEditLeavesAloneWhatItDoesNotName) {
  ManifestState state = SampleManifest();
  state.Apply({.counters = state.counters, .families = {{FamilyId{1}}}});
  EXPECT_EQ(state, SampleManifest());
}

TEST(ManifestState, RefusesAnEditThatDoesNotFit) {
  std::vector<ManifestEdit> wrong;
  const auto next = [&]() -> ManifestEdit& { return wrong.emplace_back(SampleEdit()); };
  next().counters.next_file_number = FileNumber{299};
  next().counters.next_family_id = FamilyId{9};
  next().counters.last_sequence = Sequence{19999};
  next().counters.last_sequence = kMaxSequence + 1;
  next().counters.last_event_sequence = Sequence{76};
  next().counters.last_logged_event = Sequence{76};
  next().removed_wals = {FileNumber{8}};
  next().families[0].dropped = true;
  next().families[0].flushed_sequence = Sequence{20000};  // before its ingested table
  next().families = {{.flushed_sequence = Sequence{12344}}};
  next().families[0].removed_tables.push_back(FileNumber{9});
  next().families[0].removed_tables.push_back(FileNumber{4});
  next().families[0].removed_tables.pop_back();  // so that table 5 is there already
  next().families[0].added_tables[1].number = FileNumber{5};
  next().families[0].added_tables[0].bounds = {"z", "m"};
  next().families[0].added_tables[0].level = kLevelCount;
  next().families[1].id = FamilyId{2};
  next().families[1].id = FamilyId::kDefault;
  next().families[2].id = FamilyId{8};  // was given out before
  next().families = {{FamilyId{1}}, {FamilyId::kDefault}};
  next().families = {{FamilyId{1}}, {FamilyId{1}}};
  for (size_t i = 0; i < wrong.size(); ++i)
    EXPECT_TRUE(HasCode(SampleManifest().Check(wrong[i]), StatusCode::kDataLoss)) << i;
}

TEST(ManifestState, OnlyVersion2HasSeveralTablesOfRangeDeletions) {
  ManifestState state = SampleManifest();
  DefaultOf(state).tables[FileNumber{3}].level = kRangeTombstoneLevel;
  EXPECT_TRUE(ManifestState::Decode(state.Encode()).ok());
  EXPECT_TRUE(HasCode(ThroughVersion1(state), StatusCode::kDataLoss));
}

TEST(ManifestState, RefusesWhatAnEditListsASecondTime) {
  std::vector<ManifestEdit> wrong(4, SampleEdit());
  wrong[0].families[2].created_as = kDefaultFamily;
  wrong[1].families[2].added_tables = {{.number = FileNumber{3}}};
  wrong[2].wals[1].number = FileNumber{3};
  wrong[3].wals[1].number = FileNumber{8};  // the edit log's
  for (size_t i = 0; i < wrong.size(); ++i) {
    ManifestState state = SampleManifest();
    state.Apply(wrong[i]);
    EXPECT_TRUE(HasCode(state.CheckWhole(), StatusCode::kDataLoss)) << i;
  }
}

}  // namespace
}  // namespace siftdb::test
