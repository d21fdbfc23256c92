// The numbers and strings that the module's formats are made of.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_CODING_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_CODING_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "siftdb/options.h"

namespace siftdb::valkey {

inline constexpr Deadline kNoDeadline = Deadline::max();
// The end of the year 9999.
inline constexpr Deadline kLastDeadline{std::chrono::milliseconds(253'402'300'799'999)};

inline Deadline Now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

// Big-endian, so that keys sort by the number.
inline void AppendOrdered(std::string& out, uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) out += static_cast<char>(number >> shift);
}

inline void AppendVarint(std::string& out, uint64_t number) {
  for (; number > 0x7f; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

inline void AppendSized(std::string& out, std::string_view bytes) {
  AppendVarint(out, bytes.size());
  out += bytes;
}

// Milliseconds since 1970, or 0 for none.
inline void AppendDeadline(std::string& out, Deadline deadline) {
  AppendVarint(out, deadline == kNoDeadline ? 0 : deadline.time_since_epoch().count());
}

// Reads from the front. Once the input has fallen short or is malformed, `ok` stays false and the
// results mean nothing, so one check at the end is enough.
class Decoder {
 public:
  explicit Decoder(std::string_view input) : rest_(input) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

  std::string_view ReadBytes(uint64_t size) {
    ok_ &= size <= rest_.size();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  uint64_t ReadOrdered() {
    uint64_t number = 0;
    for (const unsigned char byte : ReadBytes(sizeof number)) number = number << 8 | byte;
    return number;
  }

  uint64_t ReadVarint() {
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const uint64_t byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) return number;
    }
    ok_ = false;
    return 0;
  }

  std::string_view ReadSized() { return ReadBytes(ReadVarint()); }

  Deadline ReadDeadline() {
    const uint64_t ms = ReadVarint();
    ok_ &= ms <= static_cast<uint64_t>(kLastDeadline.time_since_epoch().count());
    return ms == 0 ? kNoDeadline : Deadline(std::chrono::milliseconds(ms));
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_CODING_H_
