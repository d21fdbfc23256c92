// Finds large values in whatever is left of a database's value files. A record proves whose it is,
// so any place that may have it can be tried.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_SALVAGED_VALUES_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_SALVAGED_VALUES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "db/recovery/salvage/stored_file.h"
#include "db/recovery/salvage/unlisted_records.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

// Visits the values that can be read of one file, dead ones too, and adds the rest to `damage`.
absl::Status ForEachValueIn(const StoredValueFile& stored, const std::optional<std::string>& family,
                            std::vector<Damage>& damage, admin::RecordSink visit);

class SalvagedValues {
 public:
  // `files` must outlive it.
  explicit SalvagedValues(std::span<const StoredValueFile> files);

  struct Failure {
    std::string file;  // empty if none should have the value
    absl::Status cause;
  };
  // Nothing if `value` is now the key's.
  std::optional<Failure> Read(std::string_view key, const ValueRef& ref, std::string& value) const;

 private:
  struct Place {
    const StoredValueFile* file;
    uint64_t position;
  };

  std::map<ValueOrigin, const StoredValueFile*> originals_;
  // Where each extent of the others starts. Without a manifest, several files may have a record.
  std::map<ValueOrigin, std::map<const StoredValueFile*, std::map<uint32_t, uint64_t>>> copies_;
  // Each is searched only once a value is missed.
  mutable std::map<const StoredValueFile*, std::optional<UnlistedRecords>> unlisted_;
  absl::Status trouble_;  // kept a file from being read, and is no damage
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_SALVAGED_VALUES_H_
