// Everything that takes a place in the database's history, as a value for the commit pipeline.

#ifndef SIFTDB_DB_WRITE_COMMIT_H_
#define SIFTDB_DB_WRITE_COMMIT_H_

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/catalog/edits.h"
#include "db/files/table_cache.h"
#include "db/files/value_file.h"
#include "db/version/column_family.h"
#include "db/write/precondition.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

enum class WalUse {
  kAppend,
  kSync,
  kSkip,
  // For an edit of the catalog that frees space while a full disk is the background error.
  kUnavailable,
};

// Changes whose large values have been taken out.
struct SeparatedChanges {
  struct Pending {
    ColumnFamily* family;
    std::string_view key;
    size_t ref_at;                             // in `changes`
    std::shared_ptr<ValueFile> own_file = {};  // without one, its record is the next in `records`
    std::shared_ptr<ValueFile> new_file = {};  // the one that the family gained for it, once stored
  };

  WalUse wal_use = WalUse::kAppend;
  uint64_t bytes_per_family = 0;  // of the whole commit, roughly
  std::string changes = {};
  std::string records = {};
  std::vector<Pending> values = {};
  // For the families that have no value file open yet.
  std::map<FamilyId, TableCache::WriterCount> promised_writers = {};
};

struct Commit {
  // In the batch format, with real family ids and absolute deadlines.
  std::string_view changes = {};
  std::span<ColumnFamily* const> families = {};  // all that they go to, by id
  WalUse wal_use = WalUse::kAppend;

  // Unless it certainly holds, the commit is `Aborted`.
  const Precondition* precondition = nullptr;

  // In place of changes. It is durable on return, and so is every earlier logged write.
  const OrderedEdit* edit = nullptr;

  // What holds `changes`, if some of them refer to values that are yet to be stored.
  SeparatedChanges* large_values = nullptr;

  // What is written for it under the commit lock.
  size_t size_bytes() const {
    return changes.size() + (large_values != nullptr ? large_values->records.size() : 0);
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_COMMIT_H_
