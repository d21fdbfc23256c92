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

#ifndef SIFTDB_DB_FORMAT_WAL_FORMAT_H_
#define SIFTDB_DB_FORMAT_WAL_FORMAT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "util/base/coding.h"
#include "util/base/envelope.h"
#include "util/base/hash.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kWalFormat = {"log header", "siftdb.l", 2};

// Random, and different for every log.
enum class WalId : uint64_t {};

inline constexpr size_t kWalHeaderBytes = sizeof(WalId) + kEnvelopeBytes;

std::string EncodeWalHeader(WalId id);
absl::StatusOr<WalId> DecodeWalHeader(std::string_view log);

enum class WalRecordType : uint8_t {
  // A commit that changes the catalog. `number` is its first sequence number. The body, a
  // `WalEvent`, is never empty, so a run of zeros is never a record.
  kEvent = 0,
  // Changes that apply together. `number` is the sequence number of the first. One without changes
  // shows that the numbers before it have been given to writes that skipped the log.
  kBatch = 1,
  // Follows a sync, to say so even if no write does. `number` is 0.
  kSyncMark = 2,
  // First in a log that continues another. `number` is that log's size, and the body its `synced`.
  kLink = 3,
};

struct WalRecord {
  WalRecordType type = WalRecordType::kBatch;
  uint64_t synced_bytes = 0;
  uint64_t number = 0;
  std::string_view body;

  bool operator==(const WalRecord&) const = default;
};

// Gives a change of the catalog its place among the batches. The change itself takes effect through
// the manifest, so recovery needs only its sequence numbers.
struct WalEvent {
  enum class Kind : uint8_t { kIngest = 1, kCreateFamily = 2, kDropFamily = 3 };

  Kind kind;
  FamilyId family;
  uint64_t sequence_count = 1;  // an ingest takes one for each table
  std::string family_name;

  std::string Encode() const;
  // `Unimplemented` for a later version's kind.
  static absl::StatusOr<WalEvent> Decode(std::string_view body);

  bool operator==(const WalEvent&) const = default;
};

// What goes ahead of a record's body.
class WalRecordHead {
 public:
  WalRecordHead(const WalRecord& record, WalId log, uint64_t offset) {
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
std::optional<WalRecord> DecodeWalRecord(std::string_view log, WalId id, uint64_t offset);

// The size of the record that `bytes` start with, if its head is intact. `id` includes its offset.
std::optional<uint64_t> WalRecordBytes(std::string_view bytes, WalId id);

absl::Status MalformedRecord();

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_WAL_FORMAT_H_
