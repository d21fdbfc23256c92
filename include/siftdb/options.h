// Options for opening, writing and reading. The defaults are the fast, safe configuration. They are
// plain values: calls copy what they keep, and threads may share one that none of them changes.
// Later versions add fields at the end.
//
// A `Setting` is stored with its family. One that is given replaces the stored one, and one that is
// left out stays as it is.

#ifndef SIFTDB_OPTIONS_H_
#define SIFTDB_OPTIONS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "siftdb/export.h"
#include "siftdb/sequence_number.h"
#include "siftdb/setting.h"

namespace siftdb {

class MemoryBudget;
class MemoryFileSystem;
class MergeOperator;
class Snapshot;
struct Event;
struct ReadTrace;

enum class FilterKind : uint8_t {
  kBloom,
  kRibbon,             // the same rate in about 30% less memory, but slower to build and to ask
  kRibbonInLastLevel,  // where most of the keys are, and Bloom above it
  // Bloom for young, small tables. The rest get a binary fuse filter, which is as quick to ask and
  // lets a fifth as many keys through, or a Ribbon if they have too few keys or bits for that.
  kAuto,
};

enum class Compression : uint8_t { kNone, kSnappy, kZstd };

// The time to live of a write that never expires.
inline constexpr std::chrono::milliseconds kForever = std::chrono::milliseconds::max();

// A calendar time at which a write expires. In milliseconds, since the nanoseconds of
// `system_clock::time_point` end in the year 2262.
using Deadline = std::chrono::sys_time<std::chrono::milliseconds>;

struct FilterOptions {
  // Filter memory per key, as an average over the family; from 0 (no filters) to 64. Ten bits let
  // about 0.2% of absent keys through, and each further 3.6 bits a tenth of that. Bloom filters let
  // 1% through, and take 4.8 bits for a tenth.
  Setting<double> bits_per_key = Default<double>{10};
  // If set, the bits are instead those at which one filter lets this share of absent keys through,
  // or fewer. At least 1e-9, and under 1. Giving the bits alone unsets it.
  Setting<std::optional<double>> false_positive_rate = Default<std::optional<double>>{};
  Setting<FilterKind> kind = Default<FilterKind>{FilterKind::kAuto};

  // With one of these two, a table also has a filter of its keys' prefixes: their first so many
  // bytes, or all up to and including the first delimiter. A scan whose prefix or bounds lie
  // within one such prefix skips the tables that lack it. Giving either replaces both.
  Setting<size_t> prefix_length = Default<size_t>{0};
  Setting<std::optional<char>> prefix_delimiter = Default<std::optional<char>>{};

  bool operator==(const FilterOptions&) const = default;
};

// All of these are stored with the family; of the merge operator, its name.
struct FamilyOptions {
  // Memory that collects writes before they become a table; at least 64 KiB. Up to three such
  // buffers exist while flushes lag. Table and level sizes follow from it.
  Setting<size_t> write_buffer_size = Default<size_t>{size_t{64} << 20};

  FilterOptions filter = {};

  Setting<Compression> compression = Default<Compression>{Compression::kSnappy};
  // For the last level, which holds most of the data and is rewritten least. Unset is the same.
  Setting<std::optional<Compression>> last_level_compression =
      Default<std::optional<Compression>>{};

  // For writes that give none of their own. Above zero.
  Setting<std::chrono::milliseconds> time_to_live = Default<std::chrono::milliseconds>{kForever};

  // For `Merge`. Once a family has had one, it accepts only operators of that name. Null keeps the
  // name, and a built-in operator is then found by it.
  std::shared_ptr<const MergeOperator> merge_operator = {};

  // A value of this many bytes or more is written once, to a value file, and the tree refers to it.
  // It is compressed as the last level is. At least 64; `SIZE_MAX` keeps all values in the tree.
  Setting<size_t> large_value_size = Default<size_t>{2048};

  bool operator==(const FamilyOptions&) const = default;
};

struct Options {
  bool create_if_missing = true;
  bool error_if_exists = false;
  // Never creates or changes a file, and takes no lock. Sees the database as of `Open` or the last
  // `Refresh`.
  bool read_only = false;

  // The default family's; see `FamilyOptions`.
  Setting<size_t> write_buffer_size = Default<size_t>{size_t{64} << 20};

  // A ceiling on the memory for uncompressed data blocks, taken as needed.
  size_t block_cache_size = size_t{256} << 20;

  // The default family's; see `FilterOptions`.
  Setting<double> filter_bits_per_key = Default<double>{10};

  // Descriptors kept open for reading tables. Databases that leave it at 0 share a quarter of
  // the process's limit. -1 is no limit.
  int max_open_files = 0;

  // Appends bursts of unsynced writes to the log and its value files through a memory mapping, on
  // file systems where reserved space stays reserved. `false` makes a system call of every write,
  // which is slower.
  bool map_log = true;

  // Reads tables past the operating system's page cache (`O_DIRECT`).
  bool direct_reads = false;

  // The rest of the default family's options. A `read_only` database takes only the operator.
  Setting<std::optional<double>> filter_false_positive_rate = Default<std::optional<double>>{};
  Setting<FilterKind> filter_kind = Default<FilterKind>{FilterKind::kAuto};
  Setting<size_t> prefix_length = Default<size_t>{0};
  Setting<std::optional<char>> prefix_delimiter = Default<std::optional<char>>{};
  Setting<Compression> compression = Default<Compression>{Compression::kSnappy};
  Setting<std::optional<Compression>> last_level_compression =
      Default<std::optional<Compression>>{};
  Setting<std::chrono::milliseconds> time_to_live = Default<std::chrono::milliseconds>{kForever};
  std::shared_ptr<const MergeOperator> merge_operator = {};

  // Bounds write buffers, cache, indexes and filters together, in place of `block_cache_size`.
  // Several databases may share one.
  std::shared_ptr<MemoryBudget> memory_budget = {};

  // Told of flushes, compactions, stalls and background errors, in whichever thread has them, and
  // perhaps in several at once. It may read the database and ask for its stats, but make no other
  // call on it, and must not throw.
  std::function<void(const Event&)> on_event = {};

  // Keeps the database there instead of on disk.
  std::shared_ptr<MemoryFileSystem> file_system = {};

  // The default family's; see `FamilyOptions`.
  Setting<size_t> large_value_size = Default<size_t>{2048};

  // How far back the change feed reaches. Logs that recovery no longer needs are kept until later
  // ones have so many bytes, or until they are that old, whichever is first. 0 is no such bound,
  // and with both at 0 none is kept. Stored with the database.
  Setting<uint64_t> history_bytes = Default<uint64_t>{0};
  Setting<std::chrono::milliseconds> history_age = Default<std::chrono::milliseconds>{};
};

// The default family's part of `options`. A setting that was left out stays so.
SIFTDB_EXPORT FamilyOptions DefaultFamilyOptions(const Options& options);
SIFTDB_EXPORT void SetDefaultFamilyOptions(const FamilyOptions& family, Options& options);

struct WriteOptions {
  // Every acknowledged write survives the death of the process. With `sync`, it and all earlier
  // logged writes survive power loss too.
  bool sync = false;

  // A faster write that a crash may lose, whole or in part, until `Flush` or `Close`. It cannot be
  // `sync`.
  bool skip_log = false;

  // For the puts and merges of this write, in place of their family's. Above zero, or `kForever`.
  // Once it has passed, each acts as if it had been a `Delete`.
  std::optional<std::chrono::milliseconds> time_to_live = {};

  // The same as a calendar time; giving both is `InvalidArgument`. One that has passed acts as a
  // `Delete`, and `Deadline::max()` never comes.
  std::optional<Deadline> deadline = {};

  // If the call commits anything, this is set to the commit's number.
  SequenceNumber* sequence = nullptr;
};

struct ReadOptions {
  // Reads the database as of this snapshot, which must come from the same open database. It needs
  // to live only until the call returns.
  const Snapshot* snapshot = nullptr;

  // These three narrow iterators and scans, and combine. Point reads ignore them.
  std::optional<std::string> lower_bound = {};  // inclusive
  std::optional<std::string> upper_bound = {};  // exclusive
  std::string prefix = {};

  // Whether blocks read from tables may enter the block cache.
  bool fill_cache = true;

  // `false` looks in every table whose key range fits, to measure what the filters save.
  bool use_filters = true;

  // `Get`, `GetPinned` and `Contains` replace this with the path that they took. Other reads ignore
  // it. One trace serves one read at a time.
  ReadTrace* trace = nullptr;
};

}  // namespace siftdb

#endif  // SIFTDB_OPTIONS_H_
