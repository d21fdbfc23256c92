#include "db/format/wal_format.h"

#include <utility>

#include "siftdb/limits.h"
#include "util/base/status.h"

namespace siftdb::internal {

std::string EncodeWalHeader(WalId id) {
  std::string payload;
  AppendFixed(payload, id);
  return CloseEnvelope(std::move(payload), kWalFormat);
}

absl::StatusOr<WalId> DecodeWalHeader(std::string_view log) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view payload,
                          OpenEnvelope(log.substr(0, kWalHeaderBytes), kWalFormat));
  if (payload.size() != sizeof(WalId)) return absl::DataLossError("the log header is malformed");
  return LoadFixed<WalId>(payload.data());
}

std::string WalEvent::Encode() const {
  std::string body;
  AppendFixed(body, kind);
  AppendFixed(body, family);
  AppendVarint(body, sequence_count);
  AppendString(body, family_name);
  return body;
}

absl::StatusOr<WalEvent> WalEvent::Decode(std::string_view body) {
  ByteReader reader(body);
  WalEvent event{reader.Fixed<Kind>(), reader.Fixed<FamilyId>(), reader.Varint(),
                 std::string(reader.String())};
  if (event.kind > Kind::kDropFamily)
    return absl::UnimplementedError("the log has an unknown kind of event: upgrade siftdb");
  if (!reader.finished() || event.kind == Kind{} || event.sequence_count == 0 ||
      event.sequence_count > (event.kind == Kind::kIngest ? kMaxIngestFiles : 1))
    return MalformedRecord();
  return event;
}

std::optional<WalRecord> DecodeWalRecord(std::string_view log, WalId id, uint64_t offset) {
  ByteReader reader(log.substr(offset));
  const auto head_check = reader.Fixed<uint32_t>();
  const auto body_check = reader.Fixed<uint32_t>();
  const uint64_t size_and_type = reader.Varint();
  if (size_and_type == 0) return std::nullopt;
  const WalRecord record{static_cast<WalRecordType>(size_and_type % 4), reader.Varint(),
                         reader.Varint(), reader.Bytes(size_and_type / 4)};
  if (!reader.ok()) return std::nullopt;

  const uint64_t seed = Raw(id) + offset;
  const std::string_view head(log.data() + offset + sizeof head_check, record.body.data());
  if (head_check != static_cast<uint32_t>(Checksum(head, seed)) ||
      body_check != static_cast<uint32_t>(Checksum(record.body, seed))) {
    return std::nullopt;
  }
  return record;
}

std::optional<uint64_t> WalRecordBytes(std::string_view bytes, WalId id) {
  ByteReader reader(bytes);
  const auto head_check = reader.Fixed<uint32_t>();
  reader.Fixed<uint32_t>();
  const uint64_t body_bytes = reader.Varint() / 4;
  reader.Varint();
  reader.Varint();
  if (!reader.ok()) return std::nullopt;
  const std::string_view head = bytes.substr(0, bytes.size() - reader.remaining());
  if (head_check != static_cast<uint32_t>(Checksum(head.substr(sizeof head_check), Raw(id))))
    return std::nullopt;
  return head.size() + body_bytes;
}

absl::Status MalformedRecord() { return absl::DataLossError("a log record is malformed"); }

}  // namespace siftdb::internal
