#include "bench/workload/keys.h"

#include <algorithm>
#include <limits>
#include <span>

#include "util/base/hash.h"

namespace siftdb::bench {
namespace {

// Random bits that depend only on the arguments.
uint64_t Noise(uint64_t position, uint64_t draw) {
  return XXH3_64bits_withSeed(&position, sizeof position, draw);
}

// A random number from the position's own equal share of [0, range), which keeps the order.
uint64_t Scatter(uint64_t position, uint64_t positions, uint64_t range) {
  const uint64_t share = range / positions;
  return position * share + Noise(position, 0) % share;
}

// Appends to a key. Numbers are written most significant digit first, so that they sort.
class KeyWriter {
 public:
  explicit KeyWriter(std::span<char> buffer) : buffer_(buffer) {}

  void Text(std::string_view text) { size_ += text.copy(&buffer_[size_], text.size()); }
  void Decimal(uint64_t number, size_t width) { Digits<10, '0'>(number, width); }
  void Letters(uint64_t number, size_t width) { Digits<26, 'a'>(number, width); }
  void Bytes(uint64_t number) { Digits<256, '\0'>(number, sizeof number); }

  std::string_view key() const { return {buffer_.data(), size_}; }

 private:
  template <uint64_t kBase, char kZero>
  void Digits(uint64_t number, size_t width) {
    for (size_t place = width; place-- > 0; number /= kBase) {
      buffer_[size_ + place] = static_cast<char>(kZero + number % kBase);
    }
    size_ += width;
  }

  std::span<char> buffer_;
  size_t size_ = 0;
};

}  // namespace

std::optional<KeyShape> ParseKeyShape(std::string_view name) {
  if (name == "numbers") return KeyShape::kNumbers;
  if (name == "binary") return KeyShape::kBinary;
  if (name == "prefixed") return KeyShape::kPrefixed;
  if (name == "mixed") return KeyShape::kMixed;
  return std::nullopt;
}

std::string_view KeySpace::Key(Position position) const {
  const auto number = static_cast<uint64_t>(position);
  KeyWriter writer(buffer_);
  switch (shape_) {
    case KeyShape::kNumbers:
      writer.Decimal(number, 16);
      break;
    case KeyShape::kBinary:
      writer.Bytes(Scatter(number, positions_, std::numeric_limits<uint64_t>::max()));
      writer.Bytes(Noise(number, 1));
      break;
    case KeyShape::kPrefixed: {
      constexpr uint64_t kTenants = 16;
      writer.Text("https://www.example.com/tenants/");
      writer.Decimal(number * kTenants / positions_, 2);
      writer.Text("/catalogue/products/");
      writer.Decimal(number, 10);
      break;
    }
    case KeyShape::kMixed: {
      constexpr size_t kWord = 8;
      constexpr uint64_t kWords = 208'827'064'576;  // 26 to the power of kWord
      const size_t length = kWord + Noise(number, 1) % (kMaxKeyBytes - kWord + 1);
      writer.Letters(Scatter(number, positions_, kWords), kWord);
      for (size_t size = kWord; size < length; size += kWord) {
        writer.Letters(Noise(number, size), std::min(kWord, length - size));
      }
      break;
    }
  }
  return writer.key();
}

}  // namespace siftdb::bench
