#include "tools/import/log_check.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"

namespace siftdb::tools {
namespace {

constexpr size_t kBlockBytes = 32 << 10;
constexpr size_t kTypeOffset = 6;  // where the checksummed bytes begin
constexpr size_t kHeaderBytes = 7;
constexpr size_t kRecyclableHeaderBytes = 11;

enum RecordType : uint8_t { kFull = 1, kFirst = 2, kMiddle = 3, kLast = 4 };

constexpr auto kCrcTable = [] {
  std::array<uint32_t, 256> table = {};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc % 2 * 0x82f63b78);
    table[byte] = crc;
  }
  return table;
}();

// The bytes from what may be a record's header to the end of its block.
struct Frame {
  std::string_view bytes;

  // Zero past the end.
  uint32_t Field(size_t offset, size_t size) const {
    uint32_t field = 0;
    if (offset + size <= bytes.size()) std::memcpy(&field, &bytes[offset], size);
    return field;
  }
  uint32_t type() const { return Field(kTypeOffset, 1); }
  // RocksDB has a second form of each kind of record, for a log that overwrites an older one.
  bool is_recyclable() const {
    return (type() >= 5 && type() <= 8) || type() == 11 || type() == 131;
  }
  bool IsOfLog(uint64_t number) const {
    return is_recyclable() && Field(kHeaderBytes, 4) == static_cast<uint32_t>(number);
  }
  size_t size() const {
    return (is_recyclable() ? kRecyclableHeaderBytes : kHeaderBytes) + Field(4, 2);
  }

  // Whether the checksum is right for a record of some size from `least` to `most`.
  bool ChecksumFits(size_t least, size_t most) const {
    const uint32_t stored = ~std::rotl(Field(0, 4) - 0xa282ead8, 15);
    uint32_t crc = ~uint32_t{0};
    for (size_t size = kTypeOffset + 1; size <= std::min(most, bytes.size()); ++size) {
      crc = (crc >> 8) ^ kCrcTable[static_cast<uint8_t>(crc ^ bytes[size - 1])];
      if (size >= least && crc == stored) return true;
    }
    return false;
  }
  bool IsIntact() const { return ChecksumFits(size(), size()); }

  // A write that was cut short has a size that its block had room for. A whole record with a
  // damaged size can look the same, but its checksum fits fewer bytes.
  bool IsCutShort(size_t room) const {
    return bytes.size() < size() && size() <= room && !ChecksumFits(0, bytes.size());
  }
};

bool IsZeros(std::string_view bytes) { return bytes.find_first_not_of('\0') == bytes.npos; }

bool HasRecordOfLog(std::string_view bytes, uint64_t number) {
  for (Frame frame{bytes}; !frame.bytes.empty(); frame.bytes.remove_prefix(1)) {
    if (frame.IsOfLog(number) && frame.IsIntact()) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<LogEnding> CheckLog(const std::filesystem::path& path, uint64_t number,
                                   absl::FunctionRef<void(std::string_view)> visit) {
  std::ifstream file(path, std::ios::binary);
  std::string block(kBlockBytes, '\0');
  std::optional<uint64_t> end;  // of the intact records, once something else has been met
  bool is_recycled = false;
  bool is_within_write = false;
  for (uint64_t start = 0; file.read(block.data(), kBlockBytes).gcount() > 0;
       start += kBlockBytes) {
    const std::string_view bytes(block.data(), file.gcount());
    size_t offset = 0;
    bool is_damaged = false;
    while (!end && offset < bytes.size()) {
      const Frame frame{bytes.substr(offset)};
      const size_t room = kBlockBytes - offset;
      if (room < (is_recycled ? kRecyclableHeaderBytes : kHeaderBytes)) break;  // padding
      if (!frame.IsIntact() || (is_recycled && !frame.IsOfLog(number))) {
        end = start + offset;
        if (frame.IsCutShort(room)) return LogEnding::kTorn;
        is_damaged = frame.IsOfLog(number);
        break;
      }
      is_recycled = frame.is_recyclable();
      is_within_write = frame.type() == kFirst || frame.type() == kMiddle;
      if (frame.type() == kFull || frame.type() == kFirst)
        visit(frame.bytes.substr(kHeaderBytes, frame.size() - kHeaderBytes));
      offset += frame.size();
    }
    if (!end) continue;
    // What follows the records of a recycled log is left from the file's earlier use.
    const std::string_view rest = bytes.substr(offset);
    if (is_damaged || (is_recycled ? HasRecordOfLog(rest, number) : !IsZeros(rest)))
      return SourceDamage(absl::StrCat(path.native(), " has a bad record at offset ", *end));
  }
  if (!file.eof()) return admin::SystemError(errno, "read", path);
  return (end && !is_recycled) || is_within_write ? LogEnding::kTorn : LogEnding::kClean;
}

absl::Status SourceDamage(const std::string& problem) {
  return absl::DataLossError(
      absl::StrCat("the source is damaged: ", problem,
                   "; kvtool imports all or nothing, so restore it, or repair a copy of it with "
                   "its own engine"));
}

}  // namespace siftdb::tools
