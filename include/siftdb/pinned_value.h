// A value read without a copy.
//
// It keeps the memory that holds the value alive, also past `DB::Close`: its data block, or a copy
// of the value if that was still in a write buffer. One thread at a time may change it.

#ifndef SIFTDB_PINNED_VALUE_H_
#define SIFTDB_PINNED_VALUE_H_

#include <memory>
#include <string_view>
#include <utility>

namespace siftdb {

class PinnedValue {
 public:
  PinnedValue() = default;
  // These leave `other` empty.
  PinnedValue(PinnedValue&& other) noexcept { *this = std::move(other); }
  PinnedValue& operator=(PinnedValue&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  std::string_view value() const { return {data_.get(), size_}; }

 private:
  friend class KeySpace;

  PinnedValue(std::shared_ptr<const char> data, size_t size)
      : data_(std::move(data)), size_(size) {}

  std::shared_ptr<const char> data_;
  size_t size_ = 0;
};

}  // namespace siftdb

#endif  // SIFTDB_PINNED_VALUE_H_
