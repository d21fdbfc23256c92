#include "db/format/manifest_edit.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <limits>

#include "absl/strings/str_cat.h"
#include "siftdb/limits.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A reader skips an even tag that it does not know, and refuses an odd one.
enum class EditTag : uint64_t {
  kCounters = 1,
  kClock = 2,
  kWal = 3,
  kRemovedWal = 5,
  kFamily = 7,  // those from here to 23 are about the last such
  kCreatedAs = 9,
  kSettings = 11,
  kLargeValueSize = 12,
  kFlushedSequence = 13,
  kRemovedTable = 15,
  kAddedTable = 17,
  kDropped = 19,
  kAddedValueFile = 21,
  kRemovedValueFile = 23,
  kKeptWal = 25,
  kHistory = 27,
  kDroppedFamily = 29,
};

class FieldWriter {
 public:
  // A field that starts with these varints, and ends with `rest`.
  void Add(EditTag tag, std::initializer_list<uint64_t> numbers, std::string_view rest = {}) {
    body_.clear();
    for (const uint64_t number : numbers) AppendVarint(body_, number);
    AppendVarint(fields_, Raw(tag));
    AppendString(fields_, body_.append(rest));
    ++count_;
  }

  void AppendTo(std::string& out) const {
    AppendVarint(out, count_);
    out.append(fields_);
  }

 private:
  std::string fields_;
  std::string body_;
  uint64_t count_ = 0;
};

uint64_t OffsetBits(std::chrono::milliseconds offset) { return offset.count(); }
std::chrono::milliseconds OffsetOf(uint64_t bits) { return WallTimeOf(bits).time_since_epoch(); }

void AddFamilyFields(const FamilyEdit& family, FieldWriter& fields) {
  fields.Add(EditTag::kFamily, {Raw(family.id)});
  if (family.created_as.has_value()) fields.Add(EditTag::kCreatedAs, {}, *family.created_as);
  if (family.settings.has_value()) {
    std::string settings;
    family.settings->AppendTo(settings);
    fields.Add(EditTag::kSettings, {}, settings);
    fields.Add(EditTag::kLargeValueSize, {family.settings->options.large_value_size});
  }
  if (family.flushed_sequence.has_value())
    fields.Add(EditTag::kFlushedSequence, {Raw(*family.flushed_sequence)});
  for (const FileNumber number : family.removed_tables)
    fields.Add(EditTag::kRemovedTable, {Raw(number)});
  for (const FileMetadata& table : family.added_tables) {
    std::string bounds;
    if (table.bounds.has_value()) {
      AppendString(bounds, table.bounds->first);
      AppendString(bounds, table.bounds->second);
    }
    fields.Add(
        EditTag::kAddedTable,
        {table.level, Raw(table.number), table.size_bytes, Raw(table.id),
         Raw(table.global_sequence),
         table.global_deadline == kNever ? 0 : StoredTime(table.global_deadline), Raw(table.epoch)},
        bounds);
  }
  for (const auto& [number, size_bytes, id] : family.added_value_files)
    fields.Add(EditTag::kAddedValueFile, {Raw(number), size_bytes, Raw(id)});
  for (const FileNumber number : family.removed_value_files)
    fields.Add(EditTag::kRemovedValueFile, {Raw(number)});
  if (family.dropped) fields.Add(EditTag::kDropped, {});
}

// A number that does not fit becomes the largest, which no check accepts as a level or an id.
template <typename Number>
Number Saturated(uint64_t number) {
  return static_cast<Number>(std::min<uint64_t>(number, std::numeric_limits<Number>::max()));
}

FileMetadata ReadTableField(ByteReader& field) {
  const uint64_t level = field.Varint();
  FileMetadata table{
      level > kRangeTombstoneLevel ? uint8_t{kLevelCount} : Saturated<uint8_t>(level),
      FileNumber{field.Varint()}, field.Varint(), TableId{field.Varint()},
      Sequence{field.Varint()}};
  if (const uint64_t deadline = field.Varint(); deadline != 0)
    table.global_deadline = WallTimeOf(deadline);
  table.epoch = Epoch{field.Varint()};
  if (!field.empty()) table.bounds = {std::string(field.String()), std::string(field.String())};
  return table;
}

absl::Status ReadFamilyField(EditTag tag, ByteReader& field, FamilyEdit& family) {
  if (tag == EditTag::kCreatedAs) family.created_as = field.Rest();
  if (tag == EditTag::kFlushedSequence) family.flushed_sequence = Sequence{field.Varint()};
  if (tag == EditTag::kRemovedTable) family.removed_tables.push_back(FileNumber{field.Varint()});
  if (tag == EditTag::kAddedTable) family.added_tables.push_back(ReadTableField(field));
  if (tag == EditTag::kDropped) family.dropped = true;
  if (tag == EditTag::kAddedValueFile) {
    family.added_value_files.push_back(
        {FileNumber{field.Varint()}, field.Varint(), ValueFileId{field.Varint()}});
  }
  if (tag == EditTag::kRemovedValueFile)
    family.removed_value_files.push_back(FileNumber{field.Varint()});
  if (tag == EditTag::kSettings) {
    SIFTDB_ASSIGN_OR_RETURN(family.settings, FamilySettings::Read(field));
  }
  if (tag == EditTag::kLargeValueSize) {
    const uint64_t size_bytes = field.Varint();
    if (!family.settings.has_value() || size_bytes < kMinLargeValueBytes)
      return MalformedManifest();
    family.settings->options.large_value_size = size_bytes;
  }
  return absl::OkStatus();
}

absl::Status ReadField(EditTag tag, ByteReader& field, ManifestEdit& edit) {
  if (tag == EditTag::kCounters) {
    edit.counters = {FileNumber{field.Varint()}, FamilyId{Saturated<uint32_t>(field.Varint())},
                     Sequence{field.Varint()}, Sequence{field.Varint()}};
    edit.counters.last_logged_event =
        field.empty() ? edit.counters.last_event_sequence : Sequence{field.Varint()};
  } else if (tag == EditTag::kClock) {
    edit.clock = {OffsetOf(field.Varint()), OffsetOf(field.Varint()), WallTimeOf(field.Varint())};
  } else if (tag == EditTag::kWal) {
    edit.wals.push_back({FileNumber{field.Varint()}, WalId{field.Varint()}, std::nullopt});
    if (const uint64_t size = field.Varint(); size > 0) edit.wals.back().final_size_bytes = size;
  } else if (tag == EditTag::kRemovedWal) {
    edit.removed_wals.push_back(FileNumber{field.Varint()});
  } else if (tag == EditTag::kFamily) {
    edit.families.push_back({FamilyId{Saturated<uint32_t>(field.Varint())}});
  } else if (tag == EditTag::kHistory) {
    edit.history = {{field.Varint(), std::chrono::milliseconds(Saturated<int64_t>(field.Varint()))},
                    Sequence{field.Varint()},
                    Sequence{field.Varint()}};
  } else if (tag == EditTag::kKeptWal) {
    edit.kept_wals.push_back({FileNumber{field.Varint()}, WalId{field.Varint()}, field.Varint(),
                              Sequence{field.Varint()}, Sequence{field.Varint()},
                              WallTimeOf(field.Varint())});
  } else if (tag == EditTag::kDroppedFamily) {
    edit.dropped_families.push_back({Sequence{field.Varint()},
                                     FamilyId{Saturated<uint32_t>(field.Varint())},
                                     std::string(field.Rest())});
  } else if (Raw(tag) % 2 == 0 && tag != EditTag::kLargeValueSize) {
    field.Rest();
  } else if (tag > EditTag::kRemovedValueFile) {
    return absl::UnimplementedError(
        absl::StrCat("the manifest has a field of unknown type ", Raw(tag), ": upgrade siftdb"));
  } else {
    return edit.families.empty() ? MalformedManifest()
                                 : ReadFamilyField(tag, field, edit.families.back());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status MalformedManifest() { return absl::DataLossError("the manifest is malformed"); }

void ManifestEdit::AppendTo(std::string& out) const {
  FieldWriter fields;
  std::string last_logged_event;
  if (counters.last_logged_event != counters.last_event_sequence)
    AppendVarint(last_logged_event, Raw(counters.last_logged_event));
  fields.Add(EditTag::kCounters,
             {Raw(counters.next_file_number), Raw(counters.next_family_id),
              Raw(counters.last_sequence), Raw(counters.last_event_sequence)},
             last_logged_event);
  if (clock.has_value()) {
    fields.Add(EditTag::kClock,
               {OffsetBits(clock->trusted_offset), OffsetBits(clock->pending_offset),
                StoredTime(clock->pending_since)});
  }
  for (const WalMetadata& wal : wals)
    fields.Add(EditTag::kWal, {Raw(wal.number), Raw(wal.id), wal.final_size_bytes.value_or(0)});
  for (const FileNumber number : removed_wals) fields.Add(EditTag::kRemovedWal, {Raw(number)});
  for (const FamilyEdit& family : families) AddFamilyFields(family, fields);
  if (history.has_value()) {
    fields.Add(EditTag::kHistory, {history->limits.bytes, OffsetBits(history->limits.age),
                                   Raw(history->start), Raw(history->live_after)});
  }
  for (const KeptWal& wal : kept_wals) {
    fields.Add(EditTag::kKeptWal, {Raw(wal.number), Raw(wal.id), wal.size_bytes, Raw(wal.last),
                                   Raw(wal.after), StoredTime(wal.kept_since)});
  }
  for (const DroppedFamily& family : dropped_families)
    fields.Add(EditTag::kDroppedFamily, {Raw(family.sequence), Raw(family.id)}, family.name);
  fields.AppendTo(out);
}

absl::StatusOr<ManifestEdit> ManifestEdit::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  ManifestEdit edit;
  for (size_t left = reader.Count(2); left > 0; --left) {
    const EditTag tag{reader.Varint()};
    ByteReader field(reader.String());
    if (!reader.ok()) break;
    SIFTDB_RETURN_IF_ERROR(ReadField(tag, field, edit));
    if (!field.finished()) return MalformedManifest();
  }
  if (!reader.finished()) return MalformedManifest();
  return edit;
}

}  // namespace siftdb::internal
