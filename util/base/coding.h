// Integers and strings as they are stored: fixed-width little-endian, or varints of seven bits a
// byte, low bits first, with the top bit set on all bytes but the last.

#ifndef SIFTDB_UTIL_BASE_CODING_H_
#define SIFTDB_UTIL_BASE_CODING_H_

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace siftdb::internal {

static_assert(std::endian::native == std::endian::little, "siftdb needs a little-endian machine");

inline constexpr size_t kMaxVarintBytes = 10;

template <typename T>
concept Storable = std::unsigned_integral<T> || std::is_enum_v<T>;

// The number inside a strongly typed one.
template <typename Enum>
constexpr std::underlying_type_t<Enum> Raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

template <Storable T>
T LoadFixed(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// Each `Store` returns the end of what it wrote.
template <Storable T>
char* StoreFixed(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

inline char* StoreVarint(char* to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to = static_cast<char>(value);
  return to + 1;
}

inline char* StoreBytes(char* to, std::string_view bytes) {
  // An empty view may hold a null pointer, which memcpy must not be given.
  if (!bytes.empty()) std::memcpy(to, bytes.data(), bytes.size());
  return to + bytes.size();
}

inline size_t VarintSize(uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

template <Storable T>
void AppendFixed(std::string& out, T value) {
  char bytes[sizeof value];
  StoreFixed(bytes, value);
  out.append(bytes, sizeof bytes);
}

inline void AppendVarint(std::string& out, uint64_t value) {
  const size_t start = out.size();
  out.resize(start + VarintSize(value));
  StoreVarint(&out[start], value);
}

inline void AppendDouble(std::string& out, double value) {
  AppendFixed(out, std::bit_cast<uint64_t>(value));
}

// A varint length, then the bytes.
inline void AppendString(std::string& out, std::string_view bytes) {
  AppendVarint(out, bytes.size());
  out.append(bytes);
}

// Reads bytes that cannot be trusted. Once a read runs past the end, it and all later ones give
// zero or nothing, so a decoder reads all of its fields and then checks `ok` once.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  bool ok() const { return ok_; }
  bool empty() const { return next_ == end_; }
  // Everything was read, and nothing more.
  bool finished() const { return ok_ && empty(); }
  size_t remaining() const { return end_ - next_; }

  template <Storable T>
  T Fixed() {
    if (remaining() < sizeof(T)) [[unlikely]]
      return Fail<T>();
    next_ += sizeof(T);
    return LoadFixed<T>(next_ - sizeof(T));
  }

  double Double() { return std::bit_cast<double>(Fixed<uint64_t>()); }

  uint64_t Varint() {
    if (!empty() && static_cast<uint8_t>(*next_) < 0x80) [[likely]] {
      return static_cast<uint8_t>(*next_++);
    }
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !empty(); shift += 7) {
      const uint64_t byte = static_cast<uint8_t>(*next_++);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    return Fail<uint64_t>();
  }

  // The length of a list whose items take at least `item_bytes` each, so it is safe to reserve.
  size_t Count(size_t item_bytes) {
    const uint64_t count = Varint();
    return count <= remaining() / item_bytes ? count : Fail<size_t>();
  }

  std::string_view Bytes(uint64_t size) {
    if (remaining() < size) [[unlikely]]
      return Fail<std::string_view>();
    next_ += size;
    return {next_ - size, size};
  }

  std::string_view String() { return Bytes(Varint()); }
  std::string_view Rest() { return Bytes(remaining()); }

 private:
  template <typename T>
  T Fail() {
    ok_ = false;
    next_ = end_;
    return T{};
  }

  const char* next_ = nullptr;
  const char* end_ = nullptr;
  bool ok_ = true;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_CODING_H_
