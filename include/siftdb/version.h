// The version of these headers, for C and C++. docs/compatibility.md says what it promises.

#ifndef SIFTDB_VERSION_H_
#define SIFTDB_VERSION_H_

#define SIFTDB_VERSION "1.0.0"

// For `#if`. A test checks that they agree with the text.
#define SIFTDB_VERSION_MAJOR 1
#define SIFTDB_VERSION_MINOR 0
#define SIFTDB_VERSION_PATCH 0

#endif  // SIFTDB_VERSION_H_
