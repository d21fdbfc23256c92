// An open table. Its footer, properties and index are in memory and have been checked. Its filters
// are read apart, as they may not fit. Immutable, and safe to share between threads.
//
// Every error names the file and the offset.

#ifndef SIFTDB_TABLE_READ_TABLE_H_
#define SIFTDB_TABLE_READ_TABLE_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "table/format/data_block.h"
#include "table/format/index_block.h"
#include "table/format/properties.h"
#include "table/format/table_filters.h"
#include "table/read/block_access.h"
#include "table/read/table_file.h"
#include "util/cache/block_cache.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class Table {
 public:
  // `cache` may be null, and must otherwise outlive the table.
  static absl::StatusOr<std::unique_ptr<Table>> Open(std::unique_ptr<ReadableFile> readable,
                                                     std::filesystem::path path, BlockCache* cache);

  Table(TableFile file, TableProperties properties, BlockIndex index, BlockCache* cache);
  ~Table();

  // Makes it count as ingested under that sequence number and deadline. Only before it is shared.
  void SetGlobals(Sequence sequence, WallTime deadline);

  const TableFile& file() const { return file_; }
  const TableProperties& properties() const { return properties_; }
  const BlockIndex& index() const { return index_; }

  absl::StatusOr<TableFilters> ReadFilters() const;
  // As stored, which is also about what they take in memory.
  uint64_t filters_bytes() const {
    return file_.footer().filter.size + properties_.prefix_filter.value_or(BlockHandle{}).size;
  }

  // The demand for its filter is about how many lookups of keys that it lacks have come lately.
  // Those that the filter turns away cannot afford a count, so its false positives stand for them.
  void NoteAbsentKey(bool was_filtered) const {
    if (filters_bytes() == 0) return;
    filter_demand_.fetch_add(was_filtered ? lookups_per_false_positive() : 1,
                             std::memory_order_relaxed);
  }
  uint64_t lookups_per_false_positive() const;
  // Returns the demand, and forgets an eighth of it.
  uint64_t AgeFilterDemand() const;

  // Gives a row that was just read from an ingested table its sequence number and deadline.
  void ApplyGlobals(Row& row) const {
    if (global_sequence_ == Sequence{}) [[likely]]
      return;
    row.newest.sequence = row.newest.sequence + Raw(global_sequence_);
    if (properties_.global_deadline() != kNever && row.newest.is_value() && !row.newest.expires()) {
      row.newest.kind = Expiring(row.newest.kind);
      row.newest.global_deadline = properties_.global_deadline();
    }
  }

  // These leave the data block with that number in `lease`. The first is false on a cache miss.
  bool FindCached(size_t block, const BlockAccess& access, BlockLease& lease) const {
    const bool hit =
        access.cache_use != CacheUse::kNone && BlockCache::Find(index_.cache_slot(block), lease);
    access.Count(hit ? ReadEvent::kCacheHit : ReadEvent::kCacheMiss);
    return hit;
  }
  absl::Status ReadUncached(size_t block, BlockLease& lease) const;

  absl::Status Fetch(size_t block, const BlockAccess& access, BlockLease& lease) const {
    return FindCached(block, access, lease) ? absl::OkStatus() : ReadUncached(block, lease);
  }

  // Offers a fetched block to the cache. That is a step of its own, since only a look inside tells
  // whether the block was worth reading.
  void Offer(size_t block, const BlockAccess& access, Block& contents, Admission admission) const {
    CacheSlot& slot = index_.cache_slot(block);
    if (access.cache_use == CacheUse::kFill && cache_ != nullptr &&
        slot.load(std::memory_order_relaxed) == nullptr)
      cache_->Insert(slot, contents, admission);
  }
  void Offer(size_t block, const BlockAccess& access, Block& contents, ScanHistory& scan) const {
    if (access.cache_use == CacheUse::kFill && cache_ != nullptr)
      Offer(block, access, contents, cache_->AdmissionIn(scan, index_.cache_slot(block), contents));
  }

  // Whether the fetched block has `key`. If so, `row` points into it.
  absl::StatusOr<bool> FindRow(size_t block, const BlockLease& lease, std::string_view key,
                               KeyHash hash, Row& row) const;
  // As `Row::ForEachEntry` for such a row, whose older entries have not been checked.
  template <typename Visit>
  absl::StatusOr<bool> ForEachEntry(size_t block, const Row& row, Visit visit) const {
    if (!row.ForEachEntry(visit)) return false;
    if (!row.IsWellFormed()) return MalformedBlock(block);
    return true;
  }

  // Starts loading the row that `FindRow` will most likely read.
  static void PrefetchRow(const Block& block, KeyHash hash) {
    if (DataBlock rows; rows.Parse(block.bytes())) rows.PrefetchRow(hash);
  }

  absl::Status MalformedBlock(size_t block) const;

 private:
  Sequence global_sequence_;
  const BlockIndex index_;
  const TableFile file_;
  TableProperties properties_;
  BlockCache* const cache_;
  mutable std::atomic<uint64_t> filter_demand_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_READ_TABLE_H_
