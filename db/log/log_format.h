// The bytes of a write-ahead log:
//
//   log:     | id u64 | envelope | records |
//   record:  | head check u32 | body check u32 | body size * 4 + type | synced | number | body |
//
// The three numbers are varints. Both checks are seeded with the log's id plus the record's offset,
// so nothing passes for a record in another place, not even a log stored inside a value. The head
// has its own check so that records are cheap to find again after damage.
//
// `synced` is how much of the log was durable when the record was written. It tells a torn tail,
// which no intact record claims, from damage to what was promised to be safe.

#ifndef SIFTDB_DB_LOG_LOG_FORMAT_H_
#define SIFTDB_DB_LOG_LOG_FORMAT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/base/coding.h"
#include "util/base/envelope.h"
#include "util/base/hash.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kLogFormat = {"log header", "siftdb.l", 1};

// Random, and different for every log.
enum class LogId : uint64_t {};

inline constexpr size_t kLogHeaderBytes = sizeof(LogId) + kEnvelopeBytes;

std::string EncodeLogHeader(LogId id);
absl::StatusOr<LogId> DecodeLogHeader(std::string_view log);

// None is 0, so a run of zeros is never a record.
enum class LogRecordType : uint8_t {
  // Changes that apply together. `number` is the sequence number of the first.
  kBatch = 1,
  // Follows a sync, to say so even if no write does. `number` is 0.
  kSyncMark = 2,
  // First in a log that continues another. `number` is that log's size, and the body its `synced`.
  kLink = 3,
};

struct LogRecord {
  LogRecordType type = LogRecordType::kBatch;
  uint64_t synced_bytes = 0;
  uint64_t number = 0;
  std::string_view body;

  bool operator==(const LogRecord&) const = default;
};

// What goes ahead of a record's body.
class LogRecordHead {
 public:
  LogRecordHead(const LogRecord& record, LogId log, uint64_t offset) {
    const uint64_t seed = Raw(log) + offset;
    char* const checked = bytes_.data() + sizeof(uint32_t);
    char* end = StoreFixed(checked, static_cast<uint32_t>(Checksum(record.body, seed)));
    end = StoreVarint(end, record.body.size() << 2 | Raw(record.type));
    end = StoreVarint(StoreVarint(end, record.synced_bytes), record.number);
    StoreFixed(bytes_.data(), static_cast<uint32_t>(Checksum({checked, end}, seed)));
    size_ = end - bytes_.data();
  }

  std::string_view bytes() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 2 * sizeof(uint32_t) + 3 * kMaxVarintBytes> bytes_;
  size_t size_;
};

// The record at `offset` of a whole log, if an intact one is there. It ends where its body does.
std::optional<LogRecord> DecodeLogRecord(std::string_view log, LogId id, uint64_t offset);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_LOG_LOG_FORMAT_H_
