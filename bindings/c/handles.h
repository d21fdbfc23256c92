// The handles that more than one group of C calls looks into.

#ifndef SIFTDB_BINDINGS_C_HANDLES_H_
#define SIFTDB_BINDINGS_C_HANDLES_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "bindings/c/boundary.h"
#include "siftdb/c.h"
#include "siftdb/db.h"

// The database is shared with its families' handles, so that handles can be freed in any order.
struct siftdb_db {
  std::shared_ptr<siftdb::DB> database;
  std::unique_ptr<siftdb::Family> family = {};  // null in the handle from `siftdb_open`
};

struct siftdb_batch {
  siftdb::WriteBatch value;
};

// Each of the next five is shared with the options that name it, for the same reason.

struct siftdb_snapshot {
  std::shared_ptr<const siftdb::Snapshot> value;
};

struct siftdb_trace {
  std::shared_ptr<siftdb::ReadTrace> value;
};

struct siftdb_memory_budget {
  std::shared_ptr<siftdb::MemoryBudget> value;
};

struct siftdb_memory_file_system {
  std::shared_ptr<siftdb::MemoryFileSystem> value;
};

struct siftdb_merge_operator {
  std::shared_ptr<const siftdb::MergeOperator> value;
};

struct siftdb_options {
  siftdb::Options value;
};

struct siftdb_write_options {
  siftdb::WriteOptions value;
  uint64_t* sequence = nullptr;
};

struct siftdb_read_options {
  siftdb::ReadOptions value;
  std::shared_ptr<const siftdb::Snapshot> snapshot;
  std::shared_ptr<siftdb::ReadTrace> trace;
};

namespace siftdb::c {

inline DB& DatabaseOf(const siftdb_db* db) { return *Required(db, "db").database; }

inline KeySpace& KeySpaceOf(const siftdb_db* db) {
  const auto& family = Required(db, "db").family;
  return family != nullptr ? static_cast<KeySpace&>(*family) : *db->database;
}

template <typename Handle>
const auto& OrDefaults(const Handle* options) {
  static const Handle defaults{};
  return (options != nullptr ? options : &defaults)->value;
}

// What a handle shares, or null for no handle.
template <typename Handle>
auto SharedBy(const Handle* handle) {
  return handle != nullptr ? handle->value : nullptr;
}

// The part of `options` that is a family's. What was not set still counts as not given.
FamilyOptions FamilyOptionsIn(const siftdb_options* options);

// The options of one write, as a temporary in its call. Afterwards it hands the commit's number,
// which has another type in C, to the caller.
class OneWrite {
 public:
  explicit OneWrite(const siftdb_write_options* options)
      : options_(OrDefaults(options)), place_(options != nullptr ? options->sequence : nullptr) {
    if (place_ != nullptr) options_.sequence = &sequence_;
  }
  OneWrite(const OneWrite&) = delete;
  OneWrite& operator=(const OneWrite&) = delete;
  ~OneWrite() {
    if (sequence_ != SequenceNumber{}) *place_ = static_cast<uint64_t>(sequence_);
  }

  const WriteOptions& options() const { return options_; }

 private:
  WriteOptions options_;
  uint64_t* const place_;
  SequenceNumber sequence_{};
};

// Or the error with which `made` was refused.
absl::StatusOr<siftdb_iterator*> IteratorHandle(Iterator made);

// It lends the bytes of `mutation`.
siftdb_mutation ToC(const Mutation& mutation);

}  // namespace siftdb::c

#endif  // SIFTDB_BINDINGS_C_HANDLES_H_
