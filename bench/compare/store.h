// What the comparison needs of an engine. Each program links one engine, from bench/engines/.
//
// A virtual call runs many steps, so none is paid per operation. Any error ends the program.

#ifndef SIFTDB_BENCH_COMPARE_STORE_H_
#define SIFTDB_BENCH_COMPARE_STORE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "bench/workload/script.h"

namespace siftdb::bench {

class Trial;

// The settings that RocksDB and LevelDB are given. They are siftdb's defaults.
inline constexpr size_t kWriteBufferBytes = size_t{64} << 20;
inline constexpr size_t kBlockCacheBytes = size_t{256} << 20;
inline constexpr int kFilterBitsPerKey = 10;

enum class Durability : uint8_t { kUnsynced, kSynced };

// One thread's use of a store, which must outlive it. Keeps its buffers and iterator between calls.
class Session {
 public:
  virtual ~Session() = default;

  // Performs the steps and checks each answer.
  virtual void Run(Steps steps) = 0;
};

// An open database.
class Store {
 public:
  virtual ~Store() = default;

  virtual std::unique_ptr<Session> NewSession(Durability durability) = 0;
  std::unique_ptr<Session> NewUnsyncedSession() { return NewSession(Durability::kUnsynced); }
  // Null if the engine has no batched `PutIfAbsent`.
  virtual std::unique_ptr<Session> NewAdmissionSession() { return nullptr; }

  // Null if the engine has no batched lookup.
  virtual std::unique_ptr<Session> NewBatchSession() { return nullptr; }
  virtual void WaitForCompactions() = 0;
  // Leaves one sorted run.
  virtual void Compact() = 0;

  // Records what this engine can tell of the cost of `misses`, which the row `row` has timed.
  virtual void ExplainMisses(std::string_view /*row*/, Steps /*misses*/, Trial& /*trial*/) {}
};

struct StoreOptions {
  bool tuned = false;
  bool direct_reads = false;
};

struct Engine {
  std::string name;
  std::string version;
  bool can_be_tuned = false;
  bool has_direct_reads = false;
  std::function<std::unique_ptr<Store>(const std::filesystem::path&, const StoreOptions&)> open;
};

// An `Engine::open` for a store whose constructor opens it.
template <typename ConcreteStore>
std::unique_ptr<Store> OpenStore(const std::filesystem::path& path, const StoreOptions& options) {
  return std::make_unique<ConcreteStore>(path, options);
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_STORE_H_
