// The records of a load, of any families and with their deadlines, from when they are read until
// they are stored.

#ifndef SIFTDB_TOOLS_LOAD_PENDING_LOAD_H_
#define SIFTDB_TOOLS_LOAD_PENDING_LOAD_H_

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "db/api/admin.h"
#include "siftdb/db.h"
#include "tools/io/records/record.h"

namespace siftdb::tools {

class PendingLoad {
 public:
  struct Target {
    std::string name;
    // If the input declares the family, and so may make it.
    std::optional<std::chrono::milliseconds> time_to_live = {};
  };

  PendingLoad(size_t memory_bytes, std::filesystem::path spill_directory)
      : sorter_(admin::Sorter::Create(memory_bytes, std::move(spill_directory))) {}

  void Declare(const FamilyDeclaration& family);
  // The record must name its family.
  absl::Status Add(const Record& record);

  uint64_t rows() const { return rows_; }
  uint64_t bytes() const { return bytes_; }  // of their keys and values
  const std::vector<Target>& targets() const { return targets_; }

  // Whether it takes one commit, and so is all or nothing by itself.
  bool is_one_step() const { return is_one_ingest() && !targets_.front().time_to_live; }

  // `families` are those of `targets`. Returns how many keys there were. A signal to stop is
  // `Cancelled`.
  absl::StatusOr<uint64_t> Commit(DB& db, std::vector<Family>& families,
                                  const std::filesystem::path& scratch);

 private:
  // An ingest is into one family, and has one deadline.
  bool is_one_ingest() const { return targets_.size() == 1 && !has_deadlines_; }
  uint32_t IndexOf(std::string_view family);
  absl::StatusOr<uint64_t> Drain(admin::RecordSink sink);
  absl::StatusOr<uint64_t> Ingest(Family& family, const std::filesystem::path& scratch);

  // Each key follows its target's index. Each value follows a byte that says whether it has a
  // deadline, and that deadline.
  const std::unique_ptr<admin::Sorter> sorter_;
  std::string key_;
  std::string value_;
  uint64_t rows_ = 0;
  uint64_t bytes_ = 0;
  std::vector<Target> targets_;
  std::unordered_map<std::string, uint32_t> indexes_;
  bool has_deadlines_ = false;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_LOAD_PENDING_LOAD_H_
