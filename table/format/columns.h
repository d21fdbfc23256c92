// Puts the bytes of equal rows in columns, and back. In tiny rows a codec finds no match that is
// long enough to pay, but a column of ordered keys or of sequence numbers has long runs:
//
//   ?? k0a k0b k0c k1a   with a height of 4 and a width of 3 is   ?? kkkk 0001 abca

#ifndef SIFTDB_TABLE_FORMAT_COLUMNS_H_
#define SIFTDB_TABLE_FORMAT_COLUMNS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace siftdb::internal {

// Narrower rows go a byte at a time, so it pays to count several of them as one.
inline constexpr size_t kLeastQuickWidth = 8;

// The rows at the end of some bytes. What comes before them stays as it is.
struct Grid {
  uint16_t height = 0;
  uint8_t width = 0;

  size_t size_bytes() const { return size_t{height} * width; }
};

// Both write as many bytes as they are given, which must be at least the grid's.
void ToColumns(std::string_view rows, Grid grid, char* columns);
void FromColumns(std::string_view columns, Grid grid, char* rows);

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_COLUMNS_H_
