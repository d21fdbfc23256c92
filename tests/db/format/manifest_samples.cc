#include "tests/db/format/manifest_samples.h"

#include <chrono>
#include <utility>

#include "util/base/coding.h"

namespace siftdb::test {

using namespace internal;
using namespace std::chrono_literals;
using namespace std::string_literals;

ManifestState SampleManifest() {
  const FamilyOptions unusual{
      1 << 20, {0, 0.01, FilterKind::kRibbon, 0, '/'}, Compression::kNone, Compression::kZstd, 1h};
  ManifestState state{DatabaseId{0xdeadbeef},
                      {FileNumber{300}, FamilyId{9}, Sequence{20000}, Sequence{77}, Sequence{77}},
                      ClockHistory{-5s, 1000h, WallTime(1h)},
                      WalMetadata{FileNumber{8}, WalId{6}, std::nullopt}};
  state.wals = {{FileNumber{7}, {FileNumber{7}, WalId{1}, 5000}},
                {FileNumber{299}, {FileNumber{299}, WalId{2}, std::nullopt}}};
  state.families[FamilyId{1}] = {FamilyId{1}, "other", {unusual, "its operator"}, kMaxSequence};

  FamilyState& first = state.families[FamilyId::kDefault];
  first.settings = {{.filter = {.bits_per_key = 7.25, .prefix_length = 4}}};
  first.flushed_sequence = Sequence{12345};
  const FileMetadata tables[] = {
      {0,
       FileNumber{3},
       1000,
       TableId{3},
       Sequence{77},
       WallTime(2h),
       Epoch{77},
       {{"", "\0\xff"s}}},
      {kLastLevel, FileNumber{4}, uint64_t{1} << 40, TableId{~uint64_t{0}}},
      {0, FileNumber{5}, 1000, TableId{4}, {}, kNever, Epoch{20}, {{"", ""}}},
      {kRangeTombstoneLevel, FileNumber{6}, 200, TableId{5}}};
  for (const FileMetadata& table : tables) first.tables[table.number] = table;
  return state;
}

ManifestEdit SampleEdit() {
  const FamilySettings settings = {{.compression = Compression::kZstd, .large_value_size = 999},
                                   "another operator"};
  const FileMetadata trimmed = {1, FileNumber{5}, 1000, TableId{4}, {}, kNever, {}, {{"m", "z"}}};
  const FileMetadata ingested = {
      0, FileNumber{302}, 9, TableId{7}, Sequence{20001}, WallTime(3h), Epoch{20001}};
  return {{FileNumber{310}, FamilyId{10}, Sequence{30000}, Sequence{20001}, Sequence{99}},
          ClockHistory{-7s},
          {{FileNumber{299}, WalId{2}, 28}, {FileNumber{301}, WalId{3}, std::nullopt}},
          {FileNumber{7}},
          {{FamilyId::kDefault,
            {},
            settings,
            Sequence{20001},
            {FileNumber{4}, FileNumber{5}},
            {trimmed, ingested},
            false,
            {{FileNumber{303}, 70'000, ValueFileId{8}}}},
           {.id = FamilyId{1}, .dropped = true},
           {FamilyId{9}, "new\0"s, settings}},
          HistoryMarks{{1 << 20, 24h}, Sequence{10}, Sequence{500}},
          {{FileNumber{7}, WalId{1}, 5000, Sequence{500}, Sequence{5}, WallTime(4h)}},
          {{Sequence{20001}, FamilyId{1}, "other"}}};
}

std::string EncodeEdit(const ManifestEdit& edit) {
  std::string bytes;
  edit.AppendTo(bytes);
  return bytes;
}

std::string Version1Payload(const ManifestState& state) {
  std::string out;
  AppendFixed(out, state.database);
  AppendVarint(out, Raw(state.counters.next_file_number));
  AppendFixed(out, state.counters.next_family_id);
  AppendVarint(out, Raw(state.counters.last_event_sequence));
  AppendVarint(out, state.wals.size());
  for (const auto& [number, wal] : state.wals) {
    AppendVarint(out, Raw(number));
    AppendFixed(out, wal.id);
    AppendVarint(out, wal.final_size_bytes.value_or(0));
  }
  AppendVarint(out, state.families.size());
  for (const auto& [id, family] : state.families) {
    AppendFixed(out, id);
    AppendString(out, family.name);
    family.settings.AppendTo(out);
    AppendVarint(out, Raw(family.flushed_sequence));
    AppendVarint(out, family.tables.size());
    for (const auto& [number, table] : family.tables) {
      AppendFixed(out, table.level);
      AppendVarint(out, Raw(number));
      AppendVarint(out, table.size_bytes);
      AppendFixed(out, table.id);
      AppendVarint(out, Raw(table.global_sequence));
    }
  }
  return out;
}

}  // namespace siftdb::test
