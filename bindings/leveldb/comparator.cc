#include "bindings/leveldb/comparator.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

constexpr char kBytewiseName[] = "leveldb.BytewiseComparator";

class BytewiseOrder final : public leveldb::Comparator {
 public:
  int Compare(const leveldb::Slice& a, const leveldb::Slice& b) const override {
    return a.compare(b);
  }

  const char* Name() const override { return kBytewiseName; }

  void FindShortestSeparator(std::string* start, const leveldb::Slice& limit) const override {
    const std::string_view end = ToView(limit);
    const auto [low, high] = std::ranges::mismatch(*start, end);
    if (low != start->end() && high != end.end() &&
        static_cast<uint8_t>(*low) + 1 < static_cast<uint8_t>(*high))
      RoundUpAt(*start, low - start->begin());
  }

  void FindShortSuccessor(std::string* key) const override {
    const size_t position = key->find_first_not_of('\xff');
    if (position != std::string::npos) RoundUpAt(*key, position);
  }

 private:
  static void RoundUpAt(std::string& key, size_t position) {
    key.resize(position + 1);
    ++key.back();
  }
};

// Catches a comparator that has only borrowed the name: by length, by case, signed or reversed.
bool SortsSamplesBytewise(const leveldb::Comparator& comparator) {
  const std::array<leveldb::Slice, 8> rising = {"", "10", "9", "B", "a", "aa", "b", "\x80"};
  return std::ranges::adjacent_find(rising, [&](const auto& low, const auto& high) {
           return comparator.Compare(low, high) >= 0;
         }) == rising.end();
}

}  // namespace

leveldb::Status CheckComparator(const leveldb::Comparator* comparator) {
  if (comparator == nullptr) return leveldb::Status::InvalidArgument("options.comparator is null");
  const std::string name = comparator->Name();
  if (name == kBytewiseName && SortsSamplesBytewise(*comparator)) return {};
  return leveldb::Status::NotSupported(
      absl::StrCat("siftdb sorts keys bytewise, and cannot use the comparator \"", name, "\""));
}

}  // namespace siftdb::drop_in

namespace leveldb {

Comparator::~Comparator() = default;

const Comparator* BytewiseComparator() {
  static const auto* const order = new siftdb::drop_in::BytewiseOrder;
  return order;
}

}  // namespace leveldb
