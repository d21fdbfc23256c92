// The records of a value file that has lost its key list, and with it their addresses. Each is
// found by its own list of chunks, and a reference's checksum then picks it out. For one thread.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_UNLISTED_RECORDS_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_UNLISTED_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/kv/value_ref.h"

namespace siftdb::internal {

class UnlistedRecords {
 public:
  // Takes the file's records up to the first that is damaged.
  explicit UnlistedRecords(std::string_view file);

  // Where that very key's value is, if the file has it.
  std::optional<uint64_t> PositionOf(std::string_view key, const ValueRef& ref);

 private:
  struct Record {
    uint64_t position;
    std::string chunk_list;
    bool has_twin = false;  // with the same bytes, so that a match does not tell its address
  };

  std::vector<Record> records_;
  // Records lie in the order of their addresses, so each that is known narrows later searches.
  std::map<ValueAddress, size_t> known_;
  // A search for what the file lacks may try every record. This many tries take a few seconds.
  int64_t tries_left_ = int64_t{1} << 30;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_UNLISTED_RECORDS_H_
