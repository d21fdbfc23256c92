// A place in a database's history.

#ifndef SIFTDB_SEQUENCE_NUMBER_H_
#define SIFTDB_SEQUENCE_NUMBER_H_

#include <cstdint>

namespace siftdb {

// Each change takes the next number, and a commit goes by that of its last. The numbers only rise,
// but leap ahead after a crash or a failed write. 0 is the empty database.
enum class SequenceNumber : uint64_t {};

}  // namespace siftdb

#endif  // SIFTDB_SEQUENCE_NUMBER_H_
