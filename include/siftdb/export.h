// Marks what a shared siftdb exports; all else in it is hidden. For C and C++.

#ifndef SIFTDB_EXPORT_H_
#define SIFTDB_EXPORT_H_

#define SIFTDB_EXPORT __attribute__((visibility("default")))

#endif  // SIFTDB_EXPORT_H_
