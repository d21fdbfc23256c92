// How large each cache and filter policy of this library was asked to be. LevelDB's interfaces have
// no call for that, and `dynamic_cast` crashes on the objects of a program built with -fno-rtti.
// Any thread may make any call.

#ifndef SIFTDB_BINDINGS_LEVELDB_SIZES_H_
#define SIFTDB_BINDINGS_LEVELDB_SIZES_H_

#include <cstddef>
#include <optional>

namespace siftdb::drop_in {

// Makes `StatedSize::Of(owner)` answer for as long as it lives.
class StatedSize {
 public:
  StatedSize(const void* owner, size_t size);
  StatedSize(const StatedSize&) = delete;
  StatedSize& operator=(const StatedSize&) = delete;
  ~StatedSize();

  // Nothing for null, or an object of the program's own.
  static std::optional<size_t> Of(const void* owner);

  size_t get() const { return size_; }

 private:
  const void* const owner_;
  const size_t size_;
};

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_SIZES_H_
