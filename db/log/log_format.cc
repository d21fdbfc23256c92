#include "db/log/log_format.h"

#include "util/base/status.h"

namespace siftdb::internal {

std::string EncodeLogHeader(LogId id) {
  std::string payload;
  AppendFixed(payload, id);
  return Seal(std::move(payload), kLogFormat);
}

absl::StatusOr<LogId> DecodeLogHeader(std::string_view log) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view payload,
                          Unseal(log.substr(0, kLogHeaderBytes), kLogFormat));
  if (payload.size() != sizeof(LogId)) return absl::DataLossError("the log header is malformed");
  return LoadFixed<LogId>(payload.data());
}

std::optional<LogRecord> DecodeLogRecord(std::string_view log, LogId id, uint64_t offset) {
  ByteReader reader(log.substr(offset));
  const auto head_check = reader.Fixed<uint32_t>();
  const auto body_check = reader.Fixed<uint32_t>();
  const uint64_t size_and_type = reader.Varint();
  if (size_and_type % 4 == 0) return std::nullopt;
  const LogRecord record{static_cast<LogRecordType>(size_and_type % 4), reader.Varint(),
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

}  // namespace siftdb::internal
