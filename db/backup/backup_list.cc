#include "db/backup/backup_list.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "db/format/file_names.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<TailHash> TailHashOf(const FileSource& file) {
  constexpr uint64_t kTailBytes = 4096;
  std::string tail(std::min(file.size_bytes, kTailBytes), '\0');
  SIFTDB_RETURN_IF_ERROR(file.read(file.size_bytes - tail.size(), tail));
  return TailHash{Checksum(tail, file.size_bytes)};
}

std::string ContentName::ToString() const {
  return absl::StrFormat("%016x-%016x.data", Raw(tail_hash), Raw(hash));
}

std::optional<ContentName> ContentName::Parse(std::string_view name) {
  constexpr size_t kDigits = 16;
  uint64_t tail_hash = 0;
  uint64_t hash = 0;
  if (name.size() <= kDigits || !absl::SimpleHexAtoi(ToAbsl(name.substr(0, kDigits)), &tail_hash) ||
      !absl::SimpleHexAtoi(ToAbsl(name.substr(kDigits + 1, kDigits)), &hash))
    return std::nullopt;
  const ContentName parsed{TailHash{tail_hash}, ContentHash{hash}};
  return parsed.ToString() == name ? std::optional(parsed) : std::nullopt;
}

BackupInfo BackupList::Summary() const {
  BackupInfo info{id, time, Public(sequence), files.size(), 0, copied_bytes};
  for (const BackedUpFile& file : files) info.size_bytes += file.size_bytes;
  return info;
}

std::string BackupList::Encode() const {
  std::string out;
  for (const uint64_t number :
       {Raw(id), StoredTime(time), Raw(sequence), copied_bytes, uint64_t{files.size()}})
    AppendVarint(out, number);
  for (const BackedUpFile& file : files) {
    AppendString(out, file.name);
    AppendVarint(out, file.size_bytes);
    AppendFixed(out, file.content.tail_hash);
    AppendFixed(out, file.content.hash);
  }
  return CloseEnvelope(std::move(out), kBackupListFormat);
}

absl::StatusOr<BackupList> BackupList::Decode(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view payload, OpenEnvelope(bytes, kBackupListFormat));
  ByteReader reader(payload);
  BackupList list{BackupId{reader.Varint()}, WallTimeOf(reader.Varint()), Sequence{reader.Varint()},
                  reader.Varint()};
  list.files.resize(reader.Count(2 + sizeof(ContentName)));
  // A restore creates these names, so none may lead out of its directory.
  bool sound = true;
  for (BackedUpFile& file : list.files) {
    file = {std::string(reader.String()),
            reader.Varint(),
            {reader.Fixed<TailHash>(), reader.Fixed<ContentHash>()}};
    sound &= file.name == kManifestName || FileName::Parse(file.name).has_value();
  }
  if (sound && reader.finished() &&
      std::ranges::count(list.files, kManifestName, &BackedUpFile::name) == 1)
    return list;
  return absl::DataLossError("the list of a backup is malformed");
}

std::string BackupList::NameOf(BackupId id) { return absl::StrFormat("%06d.backup", Raw(id)); }

std::optional<BackupId> BackupList::ParseName(std::string_view name) {
  uint64_t id = 0;
  const bool is_list =
      absl::SimpleAtoi(ToAbsl(name.substr(0, name.find('.'))), &id) && NameOf(BackupId{id}) == name;
  return is_list ? std::optional(BackupId{id}) : std::nullopt;
}

}  // namespace siftdb::internal
