// All that the awkward workloads ask of an engine. An error ends the program. Threads may share a
// database, except while families are being created.

#ifndef SIFTDB_BENCH_AWKWARD_DATABASE_H_
#define SIFTDB_BENCH_AWKWARD_DATABASE_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace siftdb::bench {

// What a user knows of the workload, and would tune an engine for.
struct Tuning {
  size_t write_buffer_bytes = size_t{64} << 20;
  bool deletes_much = false;
  bool has_many_families = false;
  // Values are counters, and each addition to one lives this long.
  std::optional<std::chrono::seconds> counter_life = {};
  bool has_large_values = false;
  bool has_transactions = false;
};

// Families are numbered in the order of their creation.
enum class FamilyIndex : size_t { kDefault };

enum class Direction { kForward, kBackward };

// Calls its argument with each key and value.
using RowSink = absl::FunctionRef<void(std::string_view key, std::string_view value)>;
using Rows = absl::FunctionRef<void(RowSink)>;

class Follower {
 public:
  virtual ~Follower() = default;
  virtual void Refresh() = 0;
  virtual bool Contains(std::string_view key) = 0;
};

inline int64_t BalanceIn(std::string_view bytes) {
  int64_t balance = 0;
  std::memcpy(&balance, bytes.data(), std::min(bytes.size(), sizeof balance));
  return balance;
}

inline std::string BalanceBytes(int64_t balance) {
  return {reinterpret_cast<const char*>(&balance), sizeof balance};
}

class Database {
 public:
  // Each engine's program defines these two. `Open` creates the database if it is not there.
  static std::unique_ptr<Database> Open(const std::filesystem::path& path, const Tuning& tuning);
  static std::string EngineName();

  virtual ~Database() = default;

  // Returns the first.
  virtual FamilyIndex CreateFamilies(size_t count) = 0;

  virtual void Put(FamilyIndex family, std::string_view key, std::string_view value) = 0;
  virtual void Flush(FamilyIndex family) = 0;

  // These are for the default family.
  void Put(std::string_view key, std::string_view value) { Put(FamilyIndex::kDefault, key, value); }
  virtual void PutBatch(Rows rows) = 0;
  // The key must be there.
  virtual void Get(std::string_view key, std::string& value) = 0;
  virtual void Delete(std::string_view key) = 0;
  virtual void DeleteRange(std::string_view begin, std::string_view end) = 0;
  // Adds one to a counter, and reads it.
  virtual uint64_t Increment(std::string_view key) = 0;
  // Up to `limit` keys from one end of [begin, end), through a new iterator.
  virtual std::vector<std::string> Keys(const std::string& begin, const std::string& end,
                                        Direction direction, size_t limit) = 0;
  // Moves one unit between two balances of eight bytes in a transaction, until that commits.
  virtual void Transfer(std::string_view from, std::string_view to) = 0;

  // Opens the database a second time, to read beside this writer.
  virtual std::unique_ptr<Follower> Follow() = 0;

  virtual void WriteTable(const std::filesystem::path& path, Rows rows) = 0;
  // Links the files.
  virtual void Ingest(const std::vector<std::filesystem::path>& tables) = 0;
  virtual void Compact() = 0;

  // The snapshot lasts as long as the result, which must not outlive the database.
  virtual std::shared_ptr<const void> TakeSnapshot() = 0;
  virtual void SyncLog() = 0;
  virtual void FlushAll() = 0;
  virtual void WaitForCompactions() = 0;
  virtual size_t CountTables() = 0;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_AWKWARD_DATABASE_H_
