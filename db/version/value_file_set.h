// The value files of one version, and how much of each its tables refer to. Immutable.
//
// Each table says how many bytes it refers to at each origin, so what is dead follows from the
// tables alone, and nothing about it is stored. A trimmed table still counts whole, which can only
// make a file look more alive than it is.

#ifndef SIFTDB_DB_VERSION_VALUE_FILE_SET_H_
#define SIFTDB_DB_VERSION_VALUE_FILE_SET_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "db/files/live_table.h"
#include "db/files/value_file.h"
#include "db/files/value_file_writer.h"
#include "db/version/sorted_run.h"
#include "memtable/memtable.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

class ValueFileSet {
 public:
  struct Member {
    std::shared_ptr<ValueFile> file;
    uint64_t referenced_bytes = 0;
    // A copy, so that a search follows no pointer.
    ValueOrigin first_origin = file->layout().extents.front().first.origin;

    uint64_t record_bytes() const { return file->layout().record_bytes; }
    uint64_t live_bytes() const { return std::min(referenced_bytes, record_bytes()); }
    uint64_t dead_bytes() const { return record_bytes() - live_bytes(); }
  };

  struct Change {
    std::vector<const LiveTable*> removed_tables = {};
    std::vector<const LiveTable*> added_tables = {};
    // Finished, and unknown to the tables that stay.
    ValueFiles new_files = {};
    // A collection has copied what is alive in these to `collected_into`, if anything is.
    std::vector<const ValueFile*> collected = {};
    std::shared_ptr<ValueFile> collected_into = nullptr;
  };

  ValueFileSet() = default;
  // A file that no table refers to is left out. `runs` are those after the change.
  ValueFileSet(const ValueFileSet& base, const Change& change,
               std::span<const std::shared_ptr<const SortedRun>> runs);

  // By their first origin, so the oldest values first.
  std::span<const Member> members() const { return members_; }
  uint64_t record_bytes() const { return record_bytes_; }
  uint64_t dead_bytes() const { return dead_bytes_; }
  uint64_t live_bytes() const { return record_bytes_ - dead_bytes_; }

  // Null if there is none.
  const ValueFile* Find(ValueOrigin origin) const;
  // Those that `other` lacks.
  ValueFiles Without(const ValueFileSet& other) const;

 private:
  std::optional<size_t> IndexOf(ValueOrigin origin) const;

  std::vector<Member> members_;
  uint64_t record_bytes_ = 0;
  uint64_t dead_bytes_ = 0;
};

// A value file that only a memtable refers to so far.
struct UnflushedValueFile {
  const Memtable* memtable;
  std::shared_ptr<ValueFile> file;
  std::shared_ptr<ValueFileWriter> writer;  // null unless this process has to finish it

  bool IsOf(Memtables memtables) const {
    return std::ranges::any_of(memtables, [&](const auto& each) { return each.get() == memtable; });
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_VALUE_FILE_SET_H_
