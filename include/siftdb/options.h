// Options for opening, writing and reading. They are plain values, and the defaults are the fast,
// safe configuration.

#ifndef SIFTDB_OPTIONS_H_
#define SIFTDB_OPTIONS_H_

#include <cstddef>
#include <optional>
#include <string>

namespace siftdb {

class Snapshot;

struct Options {
  bool create_if_missing = true;
  bool error_if_exists = false;

  // Never creates or changes a file, and takes no lock. Sees the database as of `Open`.
  bool read_only = false;

  // Memory that collects writes before they become a table; at least 64 KiB. Up to three such
  // buffers exist while flushes lag. Table and level sizes follow from it.
  size_t write_buffer_size = size_t{64} << 20;

  // A ceiling on the memory for uncompressed data blocks, taken as needed.
  size_t block_cache_size = size_t{256} << 20;

  // Filter memory per key, as an average over the tree; from 0 (no filters) to 64. Ten bits let
  // about 1% of absent keys through, and each further 4.8 bits a tenth of that. Stored with the
  // database.
  double filter_bits_per_key = 10;

  // Descriptors kept open for reading tables. Databases that leave it at 0 share a quarter of
  // the process's limit.
  int max_open_files = 0;

  // Appends bursts of unsynced writes to the log through a memory mapping, on file systems that
  // can reserve the space first. `false` makes a system call of every write, which is slower but
  // can never raise SIGBUS; docs/durability.md weighs the two.
  bool map_log = true;

  // Reads tables past the operating system's page cache (`O_DIRECT`).
  bool direct_reads = false;
};

struct WriteOptions {
  // Every acknowledged write survives the death of the process. With `sync`, it and all earlier
  // writes survive power loss too.
  bool sync = false;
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
};

}  // namespace siftdb

#endif  // SIFTDB_OPTIONS_H_
