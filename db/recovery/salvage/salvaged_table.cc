#include "db/recovery/salvage/salvaged_table.h"

#include <utility>

#include "db/recovery/salvage/frame_search.h"
#include "siftdb/limits.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A sound block's checksum does not tell data from a filter or an index.
bool ParseRows(std::string_view bytes, DataBlock& rows) {
  if (!rows.Parse(bytes)) return false;
  std::string key;
  std::string previous;
  for (size_t position = 0; position < rows.row_count(); ++position, previous.swap(key)) {
    Row row;
    if (!rows.Read(position, row)) return false;
    key.assign(rows.prefix()).append(row.suffix);
    if (rows.fingerprint(position) != Fingerprint(HashKey(key)) ||
        (position > 0 && key <= previous) || key.size() > kMaxKeyBytes) {
      return false;
    }
  }
  return true;
}

TableId IdInFooter(std::string_view file) {
  constexpr size_t kFromEnd = sizeof(TableId) + kEnvelopeBytes;
  return ByteReader(file.substr(file.size() - std::min(file.size(), kFromEnd))).Fixed<TableId>();
}

}  // namespace

absl::StatusOr<std::unique_ptr<SalvagedTable>> SalvagedTable::Open(const StoredTable& stored) {
  auto salvaged = std::make_unique<SalvagedTable>(stored);
  const auto table = stored.Open();
  if (table.ok()) {
    salvaged->id_ = (*table)->file().footer().id;
    salvaged->properties_ = (*table)->properties();
    for (size_t block = 0; block < (*table)->index().block_count(); ++block)
      salvaged->blocks_.push_back((*table)->index().handle(block));
  } else {
    if (!IsDamage(table.status())) return table.status();
    salvaged->SearchForBlocks(table.status());
  }
  if (const auto& properties = salvaged->properties_) {
    salvaged->bounds_ = {properties->smallest_key, properties->largest_key};
    salvaged->global_sequence_ = properties->global_sequence();
    salvaged->global_deadline_ = properties->global_deadline();
  }
  if (stored.listed) {
    if (stored.listed->bounds) salvaged->bounds_ = stored.listed->bounds;
    if (stored.listed->global_sequence != Sequence{}) {
      salvaged->global_sequence_ = stored.listed->global_sequence;
      salvaged->global_deadline_ = stored.listed->global_deadline;
    }
    salvaged->holds_range_deletions_ = stored.listed->level == kRangeTombstoneLevel;
  } else if (salvaged->properties_) {
    salvaged->holds_range_deletions_ = salvaged->properties_->role == TableRole::kRangeTombstones;
  }
  return salvaged;
}

void SalvagedTable::SearchForBlocks(const absl::Status& cause) {
  missing_end_ = cause;
  const absl::StatusOr<ReadableContents> contents = stored_.ReadWhatCanBe();
  if (!contents.ok()) return;
  const std::string_view file = contents->bytes;
  id_ = stored_.listed ? stored_.listed->id : IdInFooter(file);
  // Where the file has been cut, those bytes are no id, and a search would be long and in vain.
  if (!stored_.listed && !HasMagic(file, kTableFormat) && !StartsWithFrame(file, id_)) return;
  for (const BlockHandle& frame : FindFrames(file, id_)) {
    const auto block = DecodeFrame(file.substr(frame.offset, frame.size), id_, frame.offset);
    if (!block.ok()) continue;
    if (DataBlock rows; ParseRows((*block)->bytes(), rows)) {
      blocks_.push_back(frame);
      Row first;
      holds_range_deletions_ =
          rows.Read(0, first) && first.newest.kind == EntryKind::kRangeDeletion;
      continue;
    }
    // The data ends where another kind of block begins.
    if (!blocks_.empty() && blocks_.back().end() == frame.offset) missing_end_ = absl::OkStatus();
    if (auto decoded = TableProperties::Decode((*block)->bytes()); decoded.ok())
      properties_ = *std::move(decoded);
  }
}

FamilyId SalvagedTable::family() const {
  return stored_.family.value_or(properties_ ? properties_->family : FamilyId::kDefault);
}

// A compaction may have taken the file's front, and then neither its keys nor its damage count.
bool SalvagedTable::Next() {
  while (NextInFile()) {
    if (has_reached_bounds_ || !bounds_) return true;
    if (key_ <= bounds_->first) losses_.clear();
    has_reached_bounds_ = key_ >= bounds_->first;
    if (has_reached_bounds_) return true;
  }
  return false;
}

bool SalvagedTable::NextInFile() {
  while (next_row_ == rows_.row_count()) {
    rows_ = {};
    next_row_ = 0;
    const uint64_t reached = next_block_ == 0 ? 0 : blocks_[next_block_ - 1].end();
    if (next_block_ == blocks_.size()) {
      const bool has_last = has_key_ && bounds_ && key_ == bounds_->second;
      if (!missing_end_.ok() && !has_last) BeginLoss(reached, missing_end_);
      if (is_in_loss_ && bounds_) losses_.back().last_key = bounds_->second;
      block_ = {};
      return false;
    }
    const BlockHandle& handle = blocks_[next_block_++];
    if (handle.offset != reached) BeginLoss(reached, absl::DataLossError("a block is damaged"));
    if (const absl::Status loaded = LoadBlock(handle); !loaded.ok())
      BeginLoss(handle.offset, loaded);
  }
  has_key_ = rows_.Read(next_row_++, row_);
  key_.assign(rows_.prefix()).append(row_.suffix);
  if (std::exchange(is_in_loss_, false)) losses_.back().before_key = key_;
  return true;
}

absl::Status SalvagedTable::LoadBlock(const BlockHandle& handle) {
  std::string frame(handle.size, '\0');
  SIFTDB_ASSIGN_OR_RETURN(const size_t count, (*stored_.file)->ReadAt(handle.offset, frame));
  SIFTDB_ASSIGN_OR_RETURN(block_, DecodeFrame({frame.data(), count}, id_, handle.offset));
  DataBlock rows;
  size_t after_last = 0;
  if (!ParseRows(block_->bytes(), rows) ||
      (has_key_ && (!rows.LowerBound(KeyAfter(key_), after_last) || after_last > 0))) {
    return DataBlock::Malformed();
  }
  rows_ = rows;
  return absl::OkStatus();
}

// Neighbouring blocks make one loss.
void SalvagedTable::BeginLoss(uint64_t offset, const absl::Status& cause) {
  if (std::exchange(is_in_loss_, true)) return;
  Damage& loss = losses_.emplace_back(DamageOf(stored_.path, cause));
  loss.offset = offset;
  if (bounds_ && !has_reached_bounds_) {
    loss.first_key = bounds_->first;
  } else if (has_key_) {
    loss.after_key = key_;
  }
}

void SalvagedTable::AppendEntries(std::vector<Entry>& entries) const {
  row_.ForEachEntry([&](Entry entry) {
    entry.sequence = entry.sequence + Raw(global_sequence_);
    if (global_deadline_ != kNever && entry.is_value() && !entry.expires()) {
      entry.kind = Expiring(entry.kind);
      entry.global_deadline = global_deadline_;
    }
    entries.push_back(entry);
    return true;
  });
}

}  // namespace siftdb::internal
