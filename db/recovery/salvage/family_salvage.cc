#include "db/recovery/salvage/family_salvage.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <utility>

#include "db/read/merge_queue.h"
#include "db/read/visibility.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

struct SalvageSource : MergeSource {
  RowSource* rows;
  // Range deletions up to here have been applied to it. One left in an obsolete file would
  // otherwise hide later entries whose numbers compaction has since made 0.
  Sequence swept = {};

  bool Move() {
    if (!rows->Next()) return false;
    key = rows->key();
    return true;
  }
};

// Leaves expiry to the new database, whose readers have a clock.
constexpr ReadPoint kRepairReader{kMaxSequence, WallTime{}};

// Makes a deletion of each entry that no reader gets a value from.
void MarkHidden(std::span<Entry> entries, Sequence tombstone) {
  for (Entry& entry : entries) {
    const Visibility visibility = Classify(entry, kRepairReader, tombstone);
    if (visibility != Visibility::kValue && visibility != Visibility::kOperand)
      entry = {entry.sequence, EntryKind::kDeletion, {}};
  }
}

// A crash may have left both the inputs and the outputs of a compaction.
void OrderBySequence(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, std::greater(), &Entry::sequence);
  const auto is_copy = [](const Entry& a, const Entry& b) { return a.sequence == b.sequence; };
  entries.erase(std::unique(entries.begin(), entries.end(), is_copy), entries.end());
}

// Keeps the operands and the value under them, which may then point into `value`.
void KeepWhatIsRead(std::vector<Entry>& entries, std::string& value) {
  auto end = std::ranges::find_if_not(entries, &Entry::is_operand);
  if (end != entries.end() && end->is_value()) {
    // Away from its ingested table, a value needs a deadline of its own.
    if (end->global_deadline != kNever) {
      value.clear();
      AppendFixed(value, StoredTime(end->global_deadline));
      *end = {end->sequence, end->kind, value.append(end->value)};
    }
    ++end;
  }
  entries.erase(end, entries.end());
  for (size_t i = 0; i < entries.size(); ++i) entries[i].sequence = Sequence{entries.size() - i};
}

}  // namespace

class FamilySalvage::LoggedRows final : public RowSource {
 public:
  explicit LoggedRows(std::vector<Logged>& logged) : rest_(logged) {
    std::ranges::sort(logged, [](const Logged& a, const Logged& b) {
      return a.key != b.key ? a.key < b.key : a.entry.sequence > b.entry.sequence;
    });
  }

  bool Next() override {
    size_t count = 0;
    while (count < rest_.size() && rest_[count].key == rest_.front().key) ++count;
    row_ = rest_.first(count);
    rest_ = rest_.subspan(count);
    return count > 0;
  }
  std::string_view key() const override { return row_.front().key; }
  void AppendEntries(std::vector<Entry>& entries) const override {
    for (const Logged& logged : row_) entries.push_back(logged.entry);
  }

 private:
  std::span<const Logged> row_;
  std::span<const Logged> rest_;
};

void FamilySalvage::AddChange(std::string_view key, const Entry& entry) {
  if (entry.kind == EntryKind::kRangeDeletion) {
    logged_deletions_.push_back({key, entry.value, entry.sequence});
  } else {
    logged_.push_back({key, entry});
  }
}

RangeIndex FamilySalvage::CollectRangeDeletions() {
  std::vector<RangeTombstone> deletions = logged_deletions_;
  std::deque<std::string> keys;
  for (const std::unique_ptr<SalvagedTable>& table : tables_) {
    while (table->holds_range_deletions() && table->Next()) {
      std::vector<Entry> entries;
      table->AppendEntries(entries);
      for (const Entry& entry : entries) {
        if (entry.kind != EntryKind::kRangeDeletion || entry.value <= table->key()) continue;
        deletions.push_back(
            {keys.emplace_back(table->key()), keys.emplace_back(entry.value), entry.sequence});
      }
    }
  }
  return RangeIndex(std::move(deletions));
}

// Without a manifest only the tables say how much of the logs they hold. A flush writes its tables
// in key order and a crash may have cut it short, so each speaks only for the keys up to its last.
void FamilySalvage::DropFlushedChanges() {
  std::map<std::string_view, Sequence, std::greater<>> flushed_up_to;
  for (const std::unique_ptr<SalvagedTable>& table : tables_) {
    const std::optional<TableProperties>& properties = table->properties();
    if (!properties || table->holds_range_deletions()) continue;
    Sequence& flushed = flushed_up_to[properties->largest_key];
    flushed = std::max({flushed, properties->largest_sequence, properties->swept_sequence});
  }
  Sequence most{};
  for (auto& [key, flushed] : flushed_up_to) flushed = most = std::max(most, flushed);
  std::erase_if(logged_, [&](const Logged& logged) {
    const auto below = flushed_up_to.upper_bound(logged.key);
    return below != flushed_up_to.begin() && logged.entry.sequence <= std::prev(below)->second;
  });
}

absl::Status FamilySalvage::Merge(Sink sink) {
  if (!tables_are_in_order_) DropFlushedChanges();
  const RangeIndex deletions = CollectRangeDeletions();
  LoggedRows logged(logged_);
  std::vector<SalvageSource> sources = {{{}, &logged}};
  for (const std::unique_ptr<SalvagedTable>& table : tables_) {
    if (table->holds_range_deletions()) continue;
    sources.push_back(
        {{}, table.get(), table->properties() ? table->properties()->swept_sequence : Sequence{}});
  }
  MergeQueue<SalvageSource> queue(sources.size());
  for (SalvageSource& source : sources) {
    if (source.Move()) queue.Add(source);
  }

  std::vector<Entry> entries;
  for (std::string value; !queue.empty(); queue.Advance(std::mem_fn(&SalvageSource::Move))) {
    const std::string_view key = queue.front().key;
    const Sequence tombstone = deletions.Newest(key, kMaxSequence);
    entries.clear();
    queue.ForEachAtFront([&](const SalvageSource& source) {
      const size_t first = entries.size();
      source.rows->AppendEntries(entries);
      MarkHidden(std::span(entries).subspan(first),
                 tombstone > source.swept ? tombstone : Sequence{});
      return true;
    });
    if (!tables_are_in_order_ && entries.size() > 1) OrderBySequence(entries);
    KeepWhatIsRead(entries, value);
    if (!entries.empty()) SIFTDB_RETURN_IF_ERROR(sink(key, entries));
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
