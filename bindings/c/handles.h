// The handles that more than one group of C calls looks into.

#ifndef SIFTDB_BINDINGS_C_HANDLES_H_
#define SIFTDB_BINDINGS_C_HANDLES_H_

#include <memory>

#include "siftdb/c.h"
#include "siftdb/db.h"

struct siftdb_db {
  std::unique_ptr<siftdb::DB> value;
};

struct siftdb_batch {
  siftdb::WriteBatch value;
};

// Shared with the options that name it, so that handles can be freed in any order.
struct siftdb_snapshot {
  std::shared_ptr<const siftdb::Snapshot> value;
};

struct siftdb_options {
  siftdb::Options value;
};

struct siftdb_write_options {
  siftdb::WriteOptions value;
};

struct siftdb_read_options {
  siftdb::ReadOptions value;
  std::shared_ptr<const siftdb::Snapshot> snapshot;
};

namespace siftdb::c {

template <typename Handle>
const auto& OrDefaults(const Handle* options) {
  static const Handle defaults{};
  return (options != nullptr ? options : &defaults)->value;
}

}  // namespace siftdb::c

#endif  // SIFTDB_BINDINGS_C_HANDLES_H_
