// What kvtool needs beyond the public headers, as plain data and calls. It is not installed, and
// libsiftdb does not carry it: link siftdb_admin.
//
// Only `ChangeWholeDatabase` changes a database that exists. The rest works beside a writer, on
// either format version.

#ifndef SIFTDB_DB_API_ADMIN_H_
#define SIFTDB_DB_API_ADMIN_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "siftdb/event.h"
#include "siftdb/options.h"
#include "util/base/status.h"  // so that the tools make and pass on errors as the library does

namespace siftdb::admin {

using internal::Interruption;
using internal::SystemError;
using internal::ToAbsl;

// Files

enum class FileType {
  kUnknown,
  kTable,
  kLog,
  kValues,
  kBookkeeping,  // a manifest, its edit log, the reserve of disk space, or a backup's list
  kFilter,       // a standalone one
};

// From a file's name and its first and last `kSignatureBytes`. Damage there makes it `kUnknown`.
inline constexpr size_t kSignatureBytes = 28;
FileType Identify(std::string_view name, std::string_view head, std::string_view tail);
// For a pipe, whose end cannot be seen.
bool MayStartFilter(std::string_view head);

// `Unavailable` if a writer has the database open.
absl::Status CheckUnlocked(const std::filesystem::path& database);

// Has `fill` fill a temporary directory, which then becomes `target`, atomically and durably, or is
// removed. `AlreadyExists` if something has that name.
absl::Status CreateWholeDirectory(
    const std::filesystem::path& target,
    absl::FunctionRef<absl::Status(const std::filesystem::path&)> fill);

// Has `change` open, change and close a stand-in at `draft` for the database in the directory above
// that, which then takes on all of the changes, atomically and durably, or none. With
// `options.create_if_missing` that directory must hold no database yet.
absl::Status ChangeWholeDatabase(
    const std::filesystem::path& draft, const Options& options,
    absl::FunctionRef<absl::Status(const std::filesystem::path&)> change);

// Describing a database

struct TableSummary {
  std::string file;
  std::string smallest_key;
  std::string largest_key;
  // These three are estimates for a table whose front a compaction has taken.
  uint64_t bytes = 0;
  uint64_t keys = 0;
  uint64_t filter_bytes = 0;
  double filter_rate = 1;
};

struct TableTotals {
  uint64_t tables = 0;
  uint64_t bytes = 0;
  uint64_t keys = 0;
  uint64_t filter_bytes = 0;
  // The data blocks that the filters let a lookup of an absent key read in vain, if that key lies
  // where the others do.
  double wasted_reads_per_miss = 0;
};

struct RunDescription {
  int level = 0;
  uint64_t bytes = 0;
  std::vector<TableSummary> tables = {};  // in key order
};

struct ValueFileSummary {
  std::string file;
  uint64_t bytes = 0;
  uint64_t dead_bytes = 0;  // that no table refers to
};

struct FamilyDescription {
  std::string name;
  uint32_t id = 0;
  FamilyOptions options;
  std::string merge_operator;  // its name, or empty

  std::vector<RunDescription> runs;   // newest first
  std::map<int, TableTotals> levels;  // those that have tables
  TableTotals totals;
  // For each end of a table, about how many of the family's table bytes lie before that key.
  std::map<std::string, double> bytes_before;

  std::vector<ValueFileSummary> value_files;  // the oldest values first

  uint64_t keys_in_logs = 0;
  uint64_t range_deletions = 0;
  uint64_t filter_memory_bytes = 0;
  uint64_t index_memory_bytes = 0;

  uint64_t compaction_debt_bytes = 0;
  uint64_t level0_runs = 0;
  // What level 0 would do to a writer now, and from how many runs on it does that.
  StallCause stall = StallCause::kNone;
  uint64_t stall_threshold_runs = 0;
};

struct DatabaseDescription {
  uint64_t last_sequence = 0;
  uint64_t logs = 0;
  std::vector<FamilyDescription> families;  // in the order of their creation
};

absl::StatusOr<DatabaseDescription> DescribeDatabase(const std::filesystem::path& path);

// Describing a table

struct TableQuestions {
  bool list_blocks = false;  // reads every data block
  bool measure = false;      // asks the filter about absent keys
};

struct TableDescription {
  struct Part {
    std::string_view name;
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };
  struct Filter {
    std::string_view kind = "none";
    uint64_t bytes = 0;
    double expected_rate = 1;
    // Of a Bloom filter.
    std::optional<uint64_t> probes;
    std::optional<uint64_t> cache_lines;
    std::optional<double> fill;
    // If it was measured.
    uint64_t absent_keys = 0;
    uint64_t false_positives = 0;
  };
  struct Block {
    uint64_t offset = 0;
    uint64_t bytes = 0;
    // Damage leaves these unset.
    std::optional<uint64_t> uncompressed_bytes = {};
    std::optional<uint64_t> keys = {};
    std::optional<std::string> first_key = {};
    std::optional<std::string> last_key = {};
  };

  uint64_t bytes = 0;
  uint32_t format_version = 0;
  uint64_t id = 0;
  std::string_view made_by;
  uint32_t family_id = 0;
  std::string smallest_key;
  std::string largest_key;
  uint64_t keys = 0;
  uint64_t entries = 0;
  uint64_t tombstones = 0;
  uint64_t smallest_sequence = 0;
  uint64_t largest_sequence = 0;
  uint64_t key_bytes = 0;
  uint64_t value_bytes = 0;
  uint64_t referenced_bytes = 0;  // in value files
  uint64_t data_blocks = 0;
  uint64_t data_bytes = 0;
  Compression compression = Compression::kNone;
  std::vector<Part> layout = {};
  Filter filter = {};
  std::vector<Block> blocks = {};  // if they were asked for
};

absl::StatusOr<TableDescription> DescribeTable(const std::string& path, TableQuestions questions);

// Damage. The calls below return it as data; their errors are failures that are no damage.

struct Damage {
  std::string file;
  std::optional<uint64_t> offset = {};
  std::string problem;
  // Of a table. No key before `first_key` or after `last_key` is affected.
  std::optional<std::string> family = {};
  std::optional<std::string> first_key = {};
  std::optional<std::string> last_key = {};
  // In their place, bounds that are not themselves affected, such as the surviving neighbours.
  std::optional<std::string> after_key = {};
  std::optional<std::string> before_key = {};
};

// Whether a failure to read is the file's fault, and not that of a permission, a limit or a newer
// format.
inline bool IsDamage(const absl::Status& failure) {
  return absl::IsDataLoss(failure) || absl::IsInternal(failure);
}

struct ListedEntry {
  std::string_view key;
  uint64_t sequence = 0;
  std::string_view kind;   // "put", "put-large", "merge", "delete" or "delete-range"
  std::string_view value;  // of a "put-large", its size and where it was written, in words
  std::optional<Deadline> deadline;
  std::optional<uint32_t> family_id;  // in a log
};

struct Unlisted {
  std::vector<Damage> damage;
  std::vector<Damage> unsynced;  // gaps in a log that a crash may have made
};

// Visits all that can be read of a `kTable`, a `kLog` or `kValues`, deletions and older entries
// included. A value file knows no sequence numbers, so they are 0.
absl::StatusOr<Unlisted> ListEntries(const std::string& path, FileType type,
                                     absl::FunctionRef<absl::Status(const ListedEntry&)> visit);

struct Findings {
  uint64_t tables = 0;
  uint64_t logs = 0;
  uint64_t data_blocks = 0;
  uint64_t table_keys = 0;
  uint64_t log_records = 0;
  uint64_t value_files = 0;
  uint64_t large_values = 0;
  std::vector<Damage> damage;
};

absl::StatusOr<Findings> VerifyDatabase(const std::string& path);
// Of a `kTable`, a `kLog` or `kValues`.
absl::StatusOr<Findings> VerifyFile(const std::string& path, FileType type);

struct Repaired {
  struct SavedFamily {
    std::string name;
    uint64_t keys = 0;
  };
  struct Loss {
    Damage damage;
    // What was lost may have replaced or deleted something that survives.
    bool older_values_may_return = false;
  };

  std::vector<SavedFamily> families;
  std::vector<Loss> losses;
  std::vector<std::string> warnings;
};

// Saves all that can be read of `source` into the new database `target`, which appears whole or not
// at all. Like `VerifyDatabase`, it holds every file of the source open.
absl::StatusOr<Repaired> Repair(const std::filesystem::path& source,
                                const std::filesystem::path& target, Interruption interruption);

// Keys in order

// A scan's prefix and bounds as one range. The end is exclusive, and unset if there is none.
std::pair<std::string, std::optional<std::string>> RangeOf(const ReadOptions& scan);

// An error stops the caller, which then returns it.
using RecordSink = absl::FunctionRef<absl::Status(std::string_view key, std::string_view value)>;

// Makes the empty directory `path` a closed database with the default settings. `fill` gives the
// records of each of `families`, which begin with the default one, in rising order.
absl::Status BuildDatabase(const std::filesystem::path& path, std::span<const std::string> families,
                           absl::FunctionRef<absl::Status(size_t family, RecordSink sink)> fill);

// Sorts any number of records in bounded memory. For one thread.
class Sorter {
 public:
  // What does not fit waits in `spill_directory`, in files without a name.
  static std::unique_ptr<Sorter> Create(size_t memory_bytes, std::filesystem::path spill_directory);
  virtual ~Sorter() = default;

  virtual absl::Status Add(std::string_view key, std::string_view value) = 0;
  // Once, at the end: gives `sink` each key in order, with the value that was added last.
  virtual absl::Status Drain(RecordSink sink) = 0;
};

}  // namespace siftdb::admin

#endif  // SIFTDB_DB_API_ADMIN_H_
