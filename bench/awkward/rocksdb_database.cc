// RocksDB for the awkward workloads, from version 7.8, with the options that its users set for
// each.

#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/db_ttl.h>
#include <rocksdb/utilities/optimistic_transaction_db.h>
#include <rocksdb/utilities/table_properties_collectors.h>
#include <rocksdb/utilities/transaction.h>
#include <rocksdb/version.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "bench/awkward/database.h"
#include "bench/support/check.h"
#include "bench/support/stopwatch.h"

namespace siftdb::bench {
namespace {

rocksdb::Options OptionsFor(const Tuning& tuning) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.IncreaseParallelism(std::max(4, static_cast<int>(std::thread::hardware_concurrency())));
  options.max_subcompactions = 2;
  options.max_open_files = 900;
  options.compression = rocksdb::kSnappyCompression;
  options.write_buffer_size = tuning.write_buffer_bytes;
  options.max_write_buffer_number = 3;
  options.target_file_size_base = tuning.write_buffer_bytes;
  options.max_bytes_for_level_base = 4 * tuning.write_buffer_bytes;
  options.level_compaction_dynamic_level_bytes = true;
  options.keep_log_file_num = 1;

  rocksdb::BlockBasedTableOptions table;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.block_cache = rocksdb::NewLRUCache(size_t{256} << 20);
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));

  if (tuning.deletes_much) {
    options.table_properties_collector_factories.push_back(
        rocksdb::NewCompactOnDeletionCollectorFactory(1000, 500, 0.3));
#if ROCKSDB_MAJOR * 100 + ROCKSDB_MINOR >= 1108
    options.memtable_op_scan_flush_trigger = 1000;
    options.memtable_max_range_deletions = 1000;
#endif
  }
  if (tuning.has_large_values) {
    options.enable_blob_files = true;
    options.min_blob_size = 4096;
    options.blob_compression_type = rocksdb::kSnappyCompression;
    options.enable_blob_garbage_collection = true;
    options.blob_garbage_collection_force_threshold = 0.5;
  }
  if (tuning.has_many_families) {
    options.db_write_buffer_size = 4 * tuning.write_buffer_bytes;
    options.max_total_wal_size = 4 * tuning.write_buffer_bytes;
  }
  if (tuning.counter_life.has_value()) {
    CheckOk(rocksdb::MergeOperator::CreateFromString({}, "uint64add", &options.merge_operator));
    options.max_successive_merges = 16;
  }
  return options;
}

class RocksFollower final : public Follower {
 public:
  RocksFollower(rocksdb::Options options, const std::string& path) {
    options.max_open_files = -1;  // as a secondary instance asks
#if ROCKSDB_MAJOR >= 10
    CheckOk(rocksdb::DB::OpenAsSecondary(options, path, path + "/secondary", &db_));
#else
    rocksdb::DB* db = nullptr;
    CheckOk(rocksdb::DB::OpenAsSecondary(options, path, path + "/secondary", &db));
    db_.reset(db);
#endif
  }

  void Refresh() override { CheckOk(db_->TryCatchUpWithPrimary()); }

  bool Contains(std::string_view key) override {
    std::string value;
    return db_->Get({}, key, &value).ok();
  }

 private:
  std::unique_ptr<rocksdb::DB> db_;
};

class RocksDatabase final : public Database {
 public:
  RocksDatabase(const std::filesystem::path& path, const Tuning& tuning)
      : options_(OptionsFor(tuning)) {
    std::vector<std::string> names = {rocksdb::kDefaultColumnFamilyName};
    if (exists(path / "CURRENT")) CheckOk(rocksdb::DB::ListColumnFamilies(options_, path, &names));
    std::vector<rocksdb::ColumnFamilyDescriptor> families;
    families.reserve(names.size());
    for (const std::string& name : names) families.emplace_back(name, options_);
    if (tuning.counter_life.has_value()) {
      // The nearest that it has: operands never expire, and a whole value only in a compaction.
      rocksdb::DBWithTTL* db = nullptr;
      CheckOk(rocksdb::DBWithTTL::Open(options_, path, families, &families_, &db,
                                       {static_cast<int32_t>(tuning.counter_life->count())}));
      db_.reset(db);
      return;
    }
    if (tuning.has_transactions) {
      CheckOk(rocksdb::OptimisticTransactionDB::Open(options_, path, families, &families_,
                                                     &optimistic_));
      db_.reset(optimistic_);
      return;
    }
#if ROCKSDB_MAJOR >= 10
    CheckOk(rocksdb::DB::Open(options_, path, families, &families_, &db_));
#else
    rocksdb::DB* db = nullptr;
    CheckOk(rocksdb::DB::Open(options_, path, families, &families_, &db));
    db_.reset(db);
#endif
  }
  ~RocksDatabase() override {
    for (auto* family : families_) CheckOk(db_->DestroyColumnFamilyHandle(family));
  }

  // In one call, since each call rewrites the options of all families.
  FamilyIndex CreateFamilies(size_t count) override {
    const FamilyIndex first{families_.size()};
    std::vector<std::string> names;
    while (names.size() < count) names.push_back(absl::StrCat(families_.size() + names.size()));
    std::vector<rocksdb::ColumnFamilyHandle*> created;
    CheckOk(db_->CreateColumnFamilies(options_, names, &created));
    families_.insert(families_.end(), created.begin(), created.end());
    return first;
  }

  void Put(FamilyIndex family, std::string_view key, std::string_view value) override {
    CheckOk(db_->Put({}, At(family), key, value));
  }
  void Flush(FamilyIndex family) override { CheckOk(db_->Flush({}, At(family))); }

  void PutBatch(Rows rows) override {
    rocksdb::WriteBatch batch;
    rows([&](std::string_view key, std::string_view value) { CheckOk(batch.Put(key, value)); });
    CheckOk(db_->Write({}, &batch));
  }
  void Get(std::string_view key, std::string& value) override {
    CheckOk(db_->Get({}, key, &value));
  }
  void Delete(std::string_view key) override { CheckOk(db_->Delete({}, key)); }
  void DeleteRange(std::string_view begin, std::string_view end) override {
    CheckOk(db_->DeleteRange({}, families_.front(), begin, end));
  }
  uint64_t Increment(std::string_view key) override {
    CheckOk(db_->Merge({}, key, rocksdb::Slice("\1\0\0\0\0\0\0\0", sizeof(uint64_t))));
    std::string value;
    CheckOk(db_->Get({}, key, &value));
    uint64_t count = 0;
    std::memcpy(&count, value.data(), std::min(value.size(), sizeof count));
    return count;
  }

  std::vector<std::string> Keys(const std::string& begin, const std::string& end,
                                Direction direction, size_t limit) override {
    const bool is_forward = direction == Direction::kForward;
    const rocksdb::Slice lower(begin);
    const rocksdb::Slice upper(end);
    rocksdb::ReadOptions options;
    options.iterate_lower_bound = &lower;
    options.iterate_upper_bound = &upper;
    const std::unique_ptr<rocksdb::Iterator> iterator(db_->NewIterator(options));
    std::vector<std::string> keys;
    for (is_forward ? iterator->Seek(lower) : iterator->SeekToLast(); iterator->Valid();
         is_forward ? iterator->Next() : iterator->Prev()) {
      keys.push_back(iterator->key().ToString());
      if (keys.size() == limit) break;
    }
    CheckOk(iterator->status());
    return keys;
  }

  // Each thread reuses its transaction, as RocksDB advises.
  void Transfer(std::string_view from, std::string_view to) override {
    thread_local std::unique_ptr<rocksdb::Transaction> txn;
    std::string value;
    rocksdb::Status committed;
    do {
      rocksdb::Transaction* const begun = optimistic_->BeginTransaction({}, {}, txn.release());
      txn.reset(begun);
      for (const auto& [key, amount] : {std::pair(from, -1), std::pair(to, 1)}) {
        CheckOk(txn->GetForUpdate({}, key, &value));
        CheckOk(txn->Put(key, BalanceBytes(BalanceIn(value) + amount)));
      }
      committed = txn->Commit();
    } while (committed.IsBusy() || committed.IsTryAgain());
    CheckOk(committed);
  }

  std::unique_ptr<Follower> Follow() override {
    return std::make_unique<RocksFollower>(options_, db_->GetName());
  }

  void WriteTable(const std::filesystem::path& path, Rows rows) override {
    rocksdb::SstFileWriter table({}, options_);
    CheckOk(table.Open(path));
    rows([&](std::string_view key, std::string_view value) { CheckOk(table.Put(key, value)); });
    CheckOk(table.Finish());
  }
  void Ingest(const std::vector<std::filesystem::path>& tables) override {
    rocksdb::IngestExternalFileOptions options;
    options.move_files = true;
    options.write_global_seqno = false;
    options.verify_checksums_before_ingest = true;  // as siftdb always does
    CheckOk(db_->IngestExternalFile({tables.begin(), tables.end()}, options));
  }
  void Compact() override {
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    CheckOk(db_->CompactRange(options, nullptr, nullptr));
  }

  std::shared_ptr<const void> TakeSnapshot() override {
    return {db_->GetSnapshot(), [this](const auto* snapshot) { db_->ReleaseSnapshot(snapshot); }};
  }
  void SyncLog() override { CheckOk(db_->SyncWAL()); }
  void FlushAll() override { CheckOk(db_->Flush({}, families_)); }
  void WaitForCompactions() override {
    using Properties = rocksdb::DB::Properties;
    WaitWhile([this] {
      if (Sum(Properties::kBackgroundErrors) > 0) Fail("RocksDB's background work failed");
      return Sum(Properties::kMemTableFlushPending) + Sum(Properties::kNumRunningFlushes) +
                 Sum(Properties::kCompactionPending) + Sum(Properties::kNumRunningCompactions) >
             0;
    });
  }
  size_t CountTables() override {
    std::vector<rocksdb::LiveFileMetaData> tables;
    db_->GetLiveFilesMetaData(&tables);
    return tables.size();
  }

 private:
  rocksdb::ColumnFamilyHandle* At(FamilyIndex family) {
    return families_[static_cast<size_t>(family)];
  }

  uint64_t Sum(const std::string& property) {
    uint64_t sum = 0;
    if (!db_->GetAggregatedIntProperty(property, &sum)) Fail("RocksDB has no property ", property);
    return sum;
  }

  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  rocksdb::OptimisticTransactionDB* optimistic_ = nullptr;  // the same, if it is that
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

}  // namespace

std::unique_ptr<Database> Database::Open(const std::filesystem::path& path, const Tuning& tuning) {
  return std::make_unique<RocksDatabase>(path, tuning);
}

std::string Database::EngineName() { return "RocksDB " + rocksdb::GetRocksVersionAsString(); }

}  // namespace siftdb::bench
