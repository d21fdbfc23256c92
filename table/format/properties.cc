#include "table/format/properties.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "siftdb/limits.h"
#include "util/base/coding.h"

namespace siftdb::internal {
namespace {

// A reader skips a block of an even type that it does not know, and refuses one of an odd type.
constexpr uint64_t kPrefixFilterBlock = 1;

// 0 stands for never, which most are.
void AppendDeadline(std::string& out, WallTime deadline) {
  AppendVarint(out, StoredTime(deadline) ^ StoredTime(kNever));
}
WallTime ReadDeadline(ByteReader& reader) {
  return WallTimeOf(reader.Varint() ^ StoredTime(kNever));
}

void AppendStatistics(std::string& out, const TableStatistics& statistics) {
  AppendVarint(out, statistics.operand_count);
  AppendDeadline(out, statistics.first_deadline);

  AppendVarint(out, statistics.samples.size());
  for (const KeySample& sample : statistics.samples) {
    AppendFixed(out, sample.hash);
    AppendVarint(out, sample.block);
    AppendVarint(out, sample.weight_bytes);
    AppendDeadline(out, sample.deadline);
  }
}

TableStatistics ReadStatistics(ByteReader& reader) {
  TableStatistics statistics{reader.Varint(), ReadDeadline(reader)};

  statistics.samples.resize(reader.Count(11));
  for (KeySample& sample : statistics.samples)
    sample = {reader.Fixed<KeyHash>(), reader.Varint(), reader.Varint(), ReadDeadline(reader)};
  return statistics;
}

void AppendReferences(std::string& out, const ReferencedBytes& references) {
  AppendVarint(out, references.size());
  uint64_t last = 0;
  for (const auto& [origin, bytes] : references) {
    AppendVarint(out, Raw(origin) - std::exchange(last, Raw(origin)));
    AppendVarint(out, bytes);
  }
}

void ReadReferences(ByteReader& reader, RowTally& tally) {
  uint64_t origin = 0;
  for (size_t left = reader.Count(2); left > 0; --left) {
    origin += reader.Varint();
    const uint64_t bytes = reader.Varint();
    tally.references[ValueOrigin{origin}] += bytes;
    tally.referenced_bytes += bytes;
  }
}

}  // namespace

void RowTally::CountKey(std::string_view key) {
  if (key_count++ == 0) smallest_key = key;
  key_bytes += key.size();
  // Runs for every key written, and neighbours are mostly of one size.
  if (largest_key.size() != key.size()) largest_key.resize(key.size());
  StoreBytes(largest_key.data(), key);
}

void RowTally::CountEntry(const Entry& entry) {
  smallest_sequence =
      entry_count++ == 0 ? entry.sequence : std::min(smallest_sequence, entry.sequence);
  largest_sequence = std::max(largest_sequence, entry.sequence);
  deletion_count += entry.kind == EntryKind::kDeletion ? 1 : 0;
  value_bytes += entry.value.size();
  if (entry.is_ref()) [[unlikely]] {
    const ValueRef ref = entry.ref();
    references[ref.address.origin] += ref.stored_bytes;
    referenced_bytes += ref.stored_bytes;
  }
}

std::string TableProperties::Encode() const {
  std::string out;
  AppendFixed(out, family);
  AppendFixed(out, role);
  for (const uint64_t number :
       {key_count, entry_count, deletion_count, key_bytes, value_bytes, Raw(smallest_sequence),
        Raw(largest_sequence), Raw(swept_sequence)}) {
    AppendVarint(out, number);
  }
  AppendString(out, smallest_key);
  AppendString(out, largest_key);
  AppendVarint(out, has_deadlines ? 1 : 0);
  if (has_deadlines) AppendFixed(out, StoredTime(stale_at));
  AppendFixed(out, codec);
  AppendFixed(out, filter_design);
  AppendDouble(out, filter_bits_per_key);
  AppendDouble(out, filter_rate);

  std::vector<std::pair<uint64_t, BlockHandle>> further_blocks = optional_blocks;
  if (prefix_filter.has_value()) further_blocks.emplace_back(kPrefixFilterBlock, *prefix_filter);
  AppendVarint(out, further_blocks.size());
  for (const auto& [type, handle] : further_blocks) {
    for (const uint64_t number : {type, handle.offset, handle.size}) AppendVarint(out, number);
  }
  if (!statistics.has_value()) return out;
  AppendStatistics(out, *statistics);
  AppendVarint(out, statistics->largest_value_bytes);
  AppendReferences(out, references);
  return out;
}

absl::StatusOr<TableProperties> TableProperties::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  TableProperties read;
  read.family = reader.Fixed<FamilyId>();
  read.role = reader.Fixed<TableRole>();
  for (uint64_t* number : {&read.key_count, &read.entry_count, &read.deletion_count,
                           &read.key_bytes, &read.value_bytes}) {
    *number = reader.Varint();
  }
  for (Sequence* sequence :
       {&read.smallest_sequence, &read.largest_sequence, &read.swept_sequence}) {
    *sequence = Sequence{reader.Varint()};
  }
  read.smallest_key = reader.String();
  read.largest_key = reader.String();
  read.has_deadlines = reader.Varint() != 0;
  if (read.has_deadlines) read.stale_at = WallTimeOf(reader.Fixed<uint64_t>());
  read.codec = reader.Fixed<Codec>();
  read.filter_design = reader.Fixed<FilterDesign>();
  read.filter_bits_per_key = reader.Double();
  read.filter_rate = reader.Double();

  for (size_t left = reader.Count(3); left > 0; --left) {
    const uint64_t type = reader.Varint();
    const BlockHandle handle{reader.Varint(), reader.Varint()};
    if (type == kPrefixFilterBlock) {
      read.prefix_filter = handle;
    } else if (type % 2 == 0) {
      read.optional_blocks.emplace_back(type, handle);
    } else {
      return absl::UnimplementedError(
          absl::StrCat("the table has a block of unknown type ", type, ": upgrade siftdb"));
    }
  }
  if (!reader.empty()) read.statistics = ReadStatistics(reader);
  if (!reader.empty()) {
    read.statistics->largest_value_bytes = reader.Varint();
    ReadReferences(reader, read);
  }
  if (!reader.finished() || read.key_count == 0 || read.smallest_key > read.largest_key ||
      read.role > TableRole::kRangeTombstones || read.largest_sequence > kMaxSequence ||
      !(read.filter_bits_per_key >= 0 && read.filter_bits_per_key <= kMaxFilterBitsPerKey) ||
      !(read.filter_rate >= 0 && read.filter_rate <= 1)) {
    return absl::DataLossError("the table properties are malformed");
  }
  return read;
}

}  // namespace siftdb::internal
