#include "tools/salvage/family_salvage.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using internal::Entry;
using internal::EntryKind;
using internal::Sequence;

struct RankedSource {
  RowSource* rows;
  size_t rank;  // the lower, the newer
  // Range deletions up to here have been applied to it. One left in an obsolete file would
  // otherwise hide later entries whose numbers compaction has since made 0.
  Sequence swept = {};
};

bool ComesLater(const RankedSource& a, const RankedSource& b) {
  const int order = internal::CompareKeys(a.rows->key(), b.rows->key());
  return order != 0 ? order > 0 : a.rank > b.rank;
}

// From there on, it is as if the key had been deleted.
void MarkCovered(std::span<Entry> entries, Sequence deletion) {
  for (Entry& entry : entries) {
    if (entry.sequence < deletion) entry.kind = EntryKind::kDeletion;
  }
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

void FamilySalvage::AddChange(const internal::Change& change, Sequence sequence) {
  if (change.kind == EntryKind::kRangeDeletion) {
    logged_deletions_.push_back({change.key, change.value, sequence});
  } else {
    logged_.push_back({change.key, {sequence, change.kind, change.value}});
  }
}

internal::RangeIndex FamilySalvage::CollectRangeDeletions() {
  std::vector<internal::RangeTombstone> deletions = logged_deletions_;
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
  return internal::RangeIndex(std::move(deletions));
}

void FamilySalvage::KeepWhatIsVisible(std::vector<Entry>& entries) const {
  // A crash may have left both the inputs and the outputs of a compaction.
  if (!tables_are_in_order_ && entries.size() > 1) {
    std::ranges::stable_sort(entries, std::greater(), &Entry::sequence);
    const auto is_copy = [](const Entry& a, const Entry& b) { return a.sequence == b.sequence; };
    entries.erase(std::unique(entries.begin(), entries.end(), is_copy), entries.end());
  }
  auto end = std::ranges::find_if_not(entries, &Entry::is_operand);
  if (end != entries.end() && end->is_value()) ++end;
  entries.erase(end, entries.end());
  for (size_t i = 0; i < entries.size(); ++i) entries[i].sequence = Sequence{entries.size() - i};
}

absl::Status FamilySalvage::Merge(Sink sink) {
  const internal::RangeIndex deletions = CollectRangeDeletions();
  LoggedRows logged(logged_);
  std::vector<RankedSource> moving = {{&logged, 0}};
  for (const std::unique_ptr<SalvagedTable>& table : tables_) {
    if (table->holds_range_deletions()) continue;
    moving.push_back({table.get(), moving.size(),
                      table->properties() ? table->properties()->swept_sequence : Sequence{}});
  }

  std::vector<RankedSource> heap;
  for (std::vector<Entry> entries;; entries.clear()) {
    for (; !moving.empty(); moving.pop_back()) {
      if (!moving.back().rows->Next()) continue;
      heap.push_back(moving.back());
      std::ranges::push_heap(heap, ComesLater);
    }
    if (heap.empty()) return absl::OkStatus();
    const std::string_view key = heap.front().rows->key();
    const Sequence deletion = deletions.Newest(key, internal::kMaxSequence);
    while (!heap.empty() && heap.front().rows->key() == key) {
      std::ranges::pop_heap(heap, ComesLater);
      const RankedSource& source = moving.emplace_back(heap.back());
      heap.pop_back();
      const size_t first = entries.size();
      source.rows->AppendEntries(entries);
      if (deletion > source.swept) MarkCovered(std::span(entries).subspan(first), deletion);
    }
    KeepWhatIsVisible(entries);
    if (!entries.empty()) SIFTDB_RETURN_IF_ERROR(sink(key, entries));
  }
}

}  // namespace siftdb::tools
