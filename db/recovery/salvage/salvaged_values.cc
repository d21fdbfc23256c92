#include "db/recovery/salvage/salvaged_values.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "db/recovery/salvage/damage.h"
#include "table/blob/value_file_format.h"
#include "table/blob/value_record.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// The key list that starts at `position`, if one does. Its records then add up to that very
// position.
std::vector<ListedValue> KeyListAt(std::string_view bytes, uint64_t position) {
  std::vector<ListedValue> values;
  ByteReader reader(bytes);
  for (uint64_t end = 0; end < position; end += values.back().ref.stored_bytes) {
    const std::string_view key = reader.String();
    const std::string_view ref = reader.Bytes(ValueRef::kBytes);
    if (!ValueRef::IsWellFormed(ref)) return {};
    values.push_back({std::string(key), ValueRef::Decode(ref), end});
    const bool follows =
        values.size() == 1 || values.end()[-2].ref.address < values.back().ref.address;
    if (!follows || end + values.back().ref.stored_bytes > position) return {};
  }
  return values;
}

// For a file whose footer or extents are damaged.
std::vector<ListedValue> SearchForKeyList(const StoredFile& stored) {
  const absl::StatusOr<ReadableContents> contents = stored.ReadWhatCanBe();
  const std::string_view bytes = contents.ok() ? contents->bytes : std::string_view();
  for (uint64_t position = 1; position < bytes.size(); ++position) {
    if (auto values = KeyListAt(bytes.substr(position), position); !values.empty()) return values;
  }
  return {};
}

absl::StatusOr<ValueFileLayout> LayoutOf(const StoredValueFile& stored) {
  SIFTDB_RETURN_IF_ERROR(stored.file.status());
  SIFTDB_ASSIGN_OR_RETURN(ValueFileLayout layout,
                          ValueFileLayout::Read(**stored.file, stored.path));
  if (!stored.listed || stored.listed->id == layout.id) return layout;
  return InFile(absl::DataLossError("this is not the value file that the manifest lists"),
                stored.path, layout.size_bytes - ValueFileLayout::kFooterBytes);
}

}  // namespace

absl::Status ForEachValueIn(const StoredValueFile& stored, const std::optional<std::string>& family,
                            std::vector<Damage>& damage, admin::RecordSink visit) {
  const absl::StatusOr<ValueFileLayout> layout = LayoutOf(stored);
  absl::StatusOr<std::vector<ListedValue>> values =
      layout.ok() ? layout->ReadKeyList(**stored.file, stored.path) : layout.status();
  if (!values.ok()) {
    if (!IsDamage(values.status())) return values.status();
    damage.emplace_back(DamageOf(stored.path, values.status())).family = family;
    values = layout.ok() ? std::vector<ListedValue>() : SearchForKeyList(stored);
  }
  const std::filesystem::path path = stored.path;
  std::string value;
  for (const auto& [key, ref, position] : *values) {
    absl::Status read = ValueRecord{**stored.file, path, position, key, ref}.Read({}, value);
    if (IsDamage(read)) {
      damage.push_back(DamageOfValue(path, read, family, key));
    } else {
      SIFTDB_RETURN_IF_ERROR(read.ok() ? visit(key, value) : read);
    }
  }
  return absl::OkStatus();
}

SalvagedValues::SalvagedValues(std::span<const StoredValueFile> files) {
  for (const StoredValueFile& stored : files) {
    originals_[ValueOrigin{Raw(stored.number)}] = &stored;
    std::vector<ValueExtent> extents;
    if (absl::StatusOr<ValueFileLayout> layout = LayoutOf(stored); layout.ok()) {
      extents = std::move(layout->extents);
    } else if (!IsDamage(layout.status())) {
      trouble_.Update(layout.status());
    } else {
      for (const ListedValue& value : SearchForKeyList(stored))
        extents.push_back({value.ref.address, value.position});
      if (extents.empty()) unlisted_.try_emplace(&stored);
    }
    for (const auto& [first, position] : extents) {
      if (Raw(first.origin) != Raw(stored.number))
        copies_[first.origin][&stored][first.offset] = position;
    }
  }
}

std::optional<SalvagedValues::Failure> SalvagedValues::Read(std::string_view key,
                                                            const ValueRef& ref,
                                                            std::string& value) const {
  const auto [origin, offset] = ref.address;
  std::vector<Place> places;
  if (const auto original = originals_.find(origin); original != originals_.end())
    places.push_back({original->second, offset});
  if (const auto copies = copies_.find(origin); copies != copies_.end()) {
    for (const auto& [file, extents] : copies->second) {
      const auto next = extents.upper_bound(offset);
      if (next == extents.begin()) continue;
      const auto& [first, position] = *std::prev(next);
      places.push_back({file, position + (offset - first)});
    }
  }

  Failure failure{"", absl::DataLossError(absl::StrCat(
                          "no value file has what was written to file ", Raw(origin)))};
  const auto read_at = [&](const Place& place) {
    const auto& [stored, position] = place;
    const std::filesystem::path path = stored->path;
    failure = {path, stored->file.ok()
                         ? ValueRecord{**stored->file, path, position, key, ref}.Read({}, value)
                         : stored->file.status()};
    return failure.cause.ok();
  };
  if (std::ranges::any_of(places, read_at)) return std::nullopt;
  for (auto& [file, records] : unlisted_) {
    // A collection's file is newer than any that it has copied from.
    if (Raw(file->number) <= Raw(origin)) continue;
    if (!records.has_value())
      records.emplace(file->ReadWhatCanBe().value_or(ReadableContents()).bytes);
    const std::optional<uint64_t> position = records->PositionOf(key, ref);
    if (position.has_value() && read_at({file, *position})) return std::nullopt;
  }
  return trouble_.ok() ? failure : Failure{"", trouble_};
}

}  // namespace siftdb::internal
