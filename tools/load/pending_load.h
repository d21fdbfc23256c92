// The records of a load, of any families and with their deadlines, from when they are read until
// they are stored.

#ifndef SIFTDB_TOOLS_LOAD_PENDING_LOAD_H_
#define SIFTDB_TOOLS_LOAD_PENDING_LOAD_H_

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "siftdb/db.h"
#include "tools/load/commit.h"
#include "tools/load/sorter.h"
#include "tools/records/record.h"

namespace siftdb::tools {

class PendingLoad {
 public:
  struct Target {
    std::string name;
    // If the input declares the family, and so may make it.
    std::optional<std::chrono::milliseconds> time_to_live = {};
  };

  PendingLoad(size_t memory_bytes, std::filesystem::path spill_directory)
      : memory_bytes_(memory_bytes), sorter_(memory_bytes, std::move(spill_directory)) {}

  void Declare(const FamilyDeclaration& family);
  // The record must name its family.
  absl::Status Add(const Record& record);

  const LoadTally& tally() const { return tally_; }
  const std::vector<Target>& targets() const { return targets_; }

  // Whether `Commit` is all or nothing. Neither an ingest nor a batch holds a deadline for each
  // key, and an ingest is into one family.
  bool is_one_step() const { return targets_.size() == 1 && !has_deadlines_; }

  // `families` are those of `targets`. Returns how many keys there were. A signal to stop is
  // `Cancelled`, unless that would leave a part of the load in a database that `is_kept`.
  absl::StatusOr<uint64_t> Commit(DB& db, std::vector<Family>& families,
                                  const std::filesystem::path& scratch, bool is_kept);

 private:
  size_t IndexOf(std::string_view family);

  const size_t memory_bytes_;
  // Each key follows its target's index, and each value its deadline plus one, or 0; as varints.
  Sorter sorter_;
  std::string key_;
  std::string value_;
  LoadTally tally_;
  std::vector<Target> targets_;
  std::unordered_map<std::string, size_t> indexes_;
  bool has_deadlines_ = false;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_LOAD_PENDING_LOAD_H_
