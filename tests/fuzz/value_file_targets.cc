// The decoders of value files: one record, and the lists at a file's end.

#include <algorithm>
#include <string>
#include <vector>

#include "db/recovery/salvage/unlisted_records.h"
#include "table/blob/value_file_builder.h"
#include "table/blob/value_file_format.h"
#include "table/blob/value_record.h"
#include "tests/fuzz/targets.h"
#include "tests/support/simulated_file_system.h"
#include "tests/table/table_bytes.h"
#include "util/base/coding.h"
#include "util/base/hash.h"

namespace siftdb::test {
namespace {

using namespace internal;

constexpr std::string_view kFuzzedKey = "key";

std::unique_ptr<ReadableFile> ReadableOf(SimulatedFileSystem& files, std::string bytes) {
  files.WriteFile("/values", std::move(bytes));
  return files.OpenDirectory("/").value()->Open("values", ReadMode::kCached).value();
}

// The value's size, and then its record.
std::vector<std::string> ValueRecordSeeds() {
  std::vector<std::string> seeds;
  for (const Codec codec : {Codec::kNone, Codec::kSnappy, Codec::kZstd}) {
    const std::string value(codec == Codec::kNone ? 100 : kValueChunkBytes + 100, 'v');
    AppendFixed(seeds.emplace_back(), static_cast<uint32_t>(value.size()));
    AppendValueRecord(kFuzzedKey, value, codec, seeds.back(), absl::OkStatus).IgnoreError();
  }
  return seeds;
}

// Returns the checksum for the reference.
uint64_t RepairChunks(std::string& record, uint64_t value_bytes) {
  constexpr size_t kEntryBytes = 13;
  const uint64_t list_bytes = (value_bytes + kValueChunkBytes - 1) / kValueChunkBytes * kEntryBytes;
  const size_t list_at = record.size() - std::min<uint64_t>(list_bytes, record.size());
  uint64_t offset = 0;
  for (size_t at = list_at; at + kEntryBytes <= record.size() && offset < list_at;
       at += kEntryBytes) {
    const auto size = LoadFixed<uint32_t>(&record[at]);
    StoreFixed(&record[at + 5], Checksum(std::string_view(record).substr(offset, size), 0));
    offset += size;
  }
  return Checksum(std::string_view(record).substr(list_at), Raw(HashKey(kFuzzedKey)));
}

bool FuzzValueRecord(std::string_view input) {
  ByteReader reader(input);
  ValueRef ref{.size_bytes = reader.Fixed<uint32_t>()};
  std::string bytes(reader.Rest());
  ref.stored_bytes = bytes.size();
  ref.checksum = RepairChunks(bytes, ref.size_bytes);

  SimulatedFileSystem files;
  const std::unique_ptr<ReadableFile> file = ReadableOf(files, bytes);
  const std::filesystem::path path = "values";
  const ValueRecord record{*file, path, 0, kFuzzedKey, ref};
  const ValuePart middle{ref.size_bytes / 3, ref.size_bytes / 2};
  std::string whole;
  std::string part;
  const bool has_part = Accepted(record.Read(middle, part));
  if (!Accepted(record.Read({}, whole))) return false;
  Require(whole.size() == ref.size_bytes, "a value has the size that its reference gives");
  Require(has_part && part == middle.Of(whole), "a part is of the whole");
  Require(!ValueRecord{*file, path, 0, "other", ref}.Read({}, whole).ok(), "only its key reads it");
  return true;
}

std::vector<std::string> ValueFileSeeds() {
  SimulatedFileSystem files;
  const std::shared_ptr<Directory> directory = files.OpenDirectory("/").value();
  ValueFileBuilder builder(directory->Create("values", WriteMode::kPlain).value(), ValueOrigin{9},
                           ValueFileId{1});
  for (const ValueAddress address :
       {ValueAddress{ValueOrigin{3}, 0}, {ValueOrigin{3}, 500}, {ValueOrigin{4}, 7}}) {
    std::string record;
    ValueRef ref =
        AppendValueRecord(kFuzzedKey, "value", Codec::kNone, record, absl::OkStatus).value();
    ref.address = address;
    builder.Keep(kFuzzedKey, ref);
    builder.AddBytes(record).IgnoreError();
  }
  builder.Finish().IgnoreError();
  return {files.ReadFile("/values")};
}

void RepairValueFile(std::string& file) {
  if (file.size() < ValueFileLayout::kFooterBytes) return;
  const std::string_view front(file.data(), file.size() - ValueFileLayout::kFooterBytes);
  std::string footer = file.substr(front.size());
  ByteReader reader(footer);
  const auto id = reader.Fixed<uint64_t>();
  const std::string_view lists =
      front.substr(std::min<uint64_t>(reader.Fixed<uint64_t>(), front.size()));
  const std::string_view keys = lists.substr(0, reader.Fixed<uint64_t>());
  StoreFixed(StoreFixed(&footer[24], Checksum(keys, id)), Checksum(lists.substr(keys.size()), id));
  RepairEnvelope(footer);
  file.replace(front.size(), footer.size(), footer);
}

bool FuzzValueFile(std::string_view input) {
  std::string bytes(input);
  RepairValueFile(bytes);
  SimulatedFileSystem files;
  const std::unique_ptr<ReadableFile> file = ReadableOf(files, bytes);
  const std::filesystem::path path = "values";
  UnlistedRecords unlisted(bytes);
  const absl::StatusOr<ValueFileLayout> layout = ValueFileLayout::Read(*file, path);
  if (!Accepted(layout.status())) return false;
  const absl::StatusOr<std::vector<ListedValue>> values = layout->ReadKeyList(*file, path);
  if (!Accepted(values.status())) return false;
  for (const auto& [key, ref, position] : *values) {
    Require(layout->Holds(ref.address.origin), "a file holds the origins of its records");
    Require(position + ref.stored_bytes <= layout->record_bytes, "a record lies among the records");
    Require(unlisted.PositionOf(key, ref).value_or(0) < bytes.size(), "a search stays in the file");
    std::string value;
    Accepted(ValueRecord{*file, path, position, key, ref}.Read({}, value));
  }
  return true;
}

}  // namespace

std::vector<FuzzTarget> ValueFileFuzzTargets() {
  return {{"value", ValueRecordSeeds, FuzzValueRecord},
          {"value_file", ValueFileSeeds, FuzzValueFile}};
}

}  // namespace siftdb::test
