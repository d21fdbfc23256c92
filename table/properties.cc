#include "table/properties.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "util/coding.h"

namespace siftdb::internal {

void TableProperties::CountKey(std::string_view key) {
  if (key_count++ == 0) smallest_key = key;
  key_bytes += key.size();
  // Runs for every key written, and neighbours are mostly of one size.
  if (largest_key.size() != key.size()) largest_key.resize(key.size());
  StoreBytes(largest_key.data(), key);
}

void TableProperties::CountEntry(const Entry& entry) {
  smallest_sequence =
      entry_count++ == 0 ? entry.sequence : std::min(smallest_sequence, entry.sequence);
  largest_sequence = std::max(largest_sequence, entry.sequence);
  deletion_count += entry.kind == EntryKind::kDeletion ? 1 : 0;
  value_bytes += entry.value.size();
}

std::string TableProperties::Encode() const {
  std::string out;
  AppendFixed(out, family);
  for (const uint64_t number : {key_count, entry_count, deletion_count, key_bytes, value_bytes,
                                Raw(smallest_sequence), Raw(largest_sequence)}) {
    AppendVarint(out, number);
  }
  AppendString(out, smallest_key);
  AppendString(out, largest_key);
  AppendVarint(out, 0);  // the count of further blocks
  return out;
}

absl::StatusOr<TableProperties> TableProperties::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  TableProperties properties;
  properties.family = reader.Fixed<FamilyId>();
  for (uint64_t* number :
       {&properties.key_count, &properties.entry_count, &properties.deletion_count,
        &properties.key_bytes, &properties.value_bytes}) {
    *number = reader.Varint();
  }
  properties.smallest_sequence = Sequence{reader.Varint()};
  properties.largest_sequence = Sequence{reader.Varint()};
  properties.smallest_key = reader.String();
  properties.largest_key = reader.String();
  // Such a block may hold deletions, so a table cannot be read without understanding it.
  if (const size_t further_blocks = reader.Count(3); further_blocks > 0) {
    return absl::UnimplementedError(absl::StrCat("the table has a block of unknown type ",
                                                 reader.Varint(), ": upgrade siftdb"));
  }
  if (!reader.finished() || properties.key_count == 0 ||
      properties.smallest_key > properties.largest_key) {
    return absl::DataLossError("the table properties are malformed");
  }
  return properties;
}

}  // namespace siftdb::internal
