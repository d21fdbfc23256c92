// The comparison's program for RocksDB, from version 7.8.
//
// Tuned, it adds the HyperClock cache, the data-block hash index and a whole-key memtable filter.

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bench/compare/batch_session.h"
#include "bench/compare/checked_session.h"
#include "bench/compare/driver.h"
#include "bench/compare/fixture.h"
#include "bench/support/arithmetic.h"
#include "bench/support/stopwatch.h"

namespace siftdb::bench {
namespace {

class RocksDbClient {
 public:
  RocksDbClient(rocksdb::DB& db, Durability durability) : db_(db) {
    write_options_.sync = durability == Durability::kSynced;
  }

  void Put(std::string_view key, std::string_view value) {
    CheckOk(db_.Put(write_options_, family_, key, value));
    iterator_is_stale_ = true;
  }

  // Pinning the value is RocksDB's quickest way to read it.
  std::optional<std::string_view> Get(std::string_view key) {
    value_.Reset();
    const rocksdb::Status status = db_.Get(read_options_, family_, key, &value_);
    if (status.IsNotFound()) return std::nullopt;
    CheckOk(status);
    return value_.ToStringView();
  }

  template <typename Found>
  void MultiGet(std::span<const std::string_view> keys, Found found) {
    std::array<rocksdb::Slice, kBatchKeys> slices;
    std::array<rocksdb::Status, kBatchKeys> statuses;
    std::ranges::copy(keys, slices.begin());
    db_.MultiGet(read_options_, family_, keys.size(), slices.data(), values_.data(),
                 statuses.data());
    for (size_t i = 0; i < keys.size(); ++i) {
      if (statuses[i].IsNotFound()) continue;
      CheckOk(statuses[i]);
      found(i, values_[i].ToStringView());
      values_[i].Reset();
    }
  }

  bool HasKeyInRange(std::string_view lower_bound, rocksdb::Slice upper_bound) {
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &upper_bound;
    const std::unique_ptr<rocksdb::Iterator> iterator(db_.NewIterator(options));
    iterator->Seek(lower_bound);
    return HasEntry(*iterator);
  }

  bool Seek(std::string_view key) {
    if (iterator_ == nullptr) {
      iterator_.reset(db_.NewIterator(read_options_));
    } else if (iterator_is_stale_) {
      CheckOk(iterator_->Refresh());
    }
    iterator_is_stale_ = false;
    iterator_->Seek(key);
    return HasEntry(*iterator_);
  }

  bool Next() {
    iterator_->Next();
    return HasEntry(*iterator_);
  }

  std::string_view key() const { return iterator_->key().ToStringView(); }
  std::string_view value() const { return iterator_->value().ToStringView(); }

 private:
  rocksdb::DB& db_;
  rocksdb::ColumnFamilyHandle* family_ = db_.DefaultColumnFamily();
  rocksdb::ReadOptions read_options_;
  rocksdb::WriteOptions write_options_;
  rocksdb::PinnableSlice value_;
  std::array<rocksdb::PinnableSlice, kBatchKeys> values_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  bool iterator_is_stale_ = false;
};

rocksdb::Options RocksDbOptions(const StoreOptions& wanted) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.write_buffer_size = kWriteBufferBytes;
  options.compression = rocksdb::kSnappyCompression;
  options.use_direct_reads = wanted.direct_reads;

  rocksdb::BlockBasedTableOptions table;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(kFilterBitsPerKey));
  if (wanted.tuned) {
    table.block_cache =
        rocksdb::HyperClockCacheOptions(kBlockCacheBytes, table.block_size).MakeSharedCache();
    table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
    options.memtable_whole_key_filtering = true;
    options.memtable_prefix_bloom_size_ratio = 0.02;
  } else {
    table.block_cache = rocksdb::NewLRUCache(kBlockCacheBytes);
  }
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

class RocksDbStore final : public Store {
 public:
  RocksDbStore(const std::filesystem::path& path, const StoreOptions& options) {
#if ROCKSDB_MAJOR >= 10
    CheckOk(rocksdb::DB::Open(RocksDbOptions(options), path, &db_));
#else
    rocksdb::DB* db = nullptr;
    CheckOk(rocksdb::DB::Open(RocksDbOptions(options), path, &db));
    db_.reset(db);
#endif
  }

  std::unique_ptr<Session> NewSession(Durability durability) override {
    return std::make_unique<CheckedSession<RocksDbClient>>(*db_, durability);
  }

  std::unique_ptr<Session> NewBatchSession() override {
    return std::make_unique<BatchSession<RocksDbClient>>(*db_, Durability::kUnsynced);
  }

  void ExplainMisses(std::string_view row, Steps misses, Trial& trial) override {
    const Steps counted = PassPart(misses, 0);
    rocksdb::SetPerfLevel(rocksdb::PerfLevel::kEnableCount);
    rocksdb::get_perf_context()->Reset();
    NewUnsyncedSession()->Run(counted);
    trial.Record(std::string(row) + "_wasted_read_percent",
                 100 * Per(rocksdb::get_perf_context()->bloom_sst_hit_count, counted.size()));
    rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
  }

  void WaitForCompactions() override {
    using Properties = rocksdb::DB::Properties;
    WaitWhile([this] {
      if (Property(Properties::kBackgroundErrors) > 0) Fail("RocksDB's background work failed");
      return Property(Properties::kNumImmutableMemTable) > 0 ||
             Property(Properties::kCompactionPending) > 0 ||
             Property(Properties::kNumRunningCompactions) > 0;
    });
  }

  void Compact() override { CheckOk(db_->CompactRange({}, nullptr, nullptr)); }

 private:
  uint64_t Property(const std::string& name) {
    uint64_t value = 0;
    if (!db_->GetIntProperty(name, &value)) Fail("RocksDB has no property ", name);
    return value;
  }

  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace
}  // namespace siftdb::bench

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  return bench::RunDriver(argc, argv,
                          {.name = "rocksdb",
                           .version = rocksdb::GetRocksVersionAsString(),
                           .can_be_tuned = true,
                           .has_direct_reads = true,
                           .open = bench::OpenStore<bench::RocksDbStore>});
}
