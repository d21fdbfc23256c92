#include "db/background/table_reservations.h"

#include <string_view>
#include <vector>

#include "db/files/live_table.h"
#include "db/files/value_file.h"

namespace siftdb::internal {

namespace {

std::vector<FileNumber> FilesOf(const CompactionPlan& plan) {
  std::vector<FileNumber> files;
  for (const LiveTable* table : plan.tables()) files.push_back(table->number());
  for (const ValueFile* file : plan.value_files) files.push_back(file->number());
  return files;
}

}  // namespace

std::optional<TableReservations::Passage> TableReservations::PassageOf(const CompactionPlan& plan) {
  if (plan.inputs.empty() || plan.action == CompactionAction::kDrop) return std::nullopt;
  const RunSlice& first = plan.inputs.front();
  if (first.id == plan.output.id && first.tables.size() == 1) return std::nullopt;
  KeyRange keys = RangeOf(first.tables);
  for (const LiveTable* table : plan.tables()) keys = keys.Joined(table->range());
  if (plan.end.has_value()) keys.largest = std::min<std::string_view>(keys.largest, *plan.end);
  return Passage{keys, first.id, plan.output.id};
}

bool TableReservations::Conflicts(const CompactionPlan& plan) const {
  if (files_.empty()) return false;
  const auto is_taken = [&](FileNumber file) { return files_.contains(file); };
  if (std::ranges::any_of(FilesOf(plan), is_taken)) return true;
  const std::optional<Passage> mine = PassageOf(plan);
  return mine.has_value() && std::ranges::any_of(running_, [&](const auto& each) {
           const std::optional<Passage>& other = each.second.passage;
           return other.has_value() && mine->newest <= other->oldest &&
                  other->newest <= mine->oldest && mine->keys.Overlaps(other->keys);
         });
}

void TableReservations::Reserve(const CompactionPlan& plan) {
  for (const FileNumber file : FilesOf(plan)) files_.insert(file);
  running_[&plan] = {started_count_++, PassageOf(plan)};
}

void TableReservations::Release(const CompactionPlan& plan) {
  for (const FileNumber file : FilesOf(plan)) files_.erase(file);
  running_.erase(&plan);
}

}  // namespace siftdb::internal
