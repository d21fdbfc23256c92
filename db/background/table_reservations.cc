#include "db/background/table_reservations.h"

#include <string_view>

#include "db/files/live_table.h"
#include "db/version/run.h"

namespace siftdb::internal {

std::optional<TableReservations::Passage> TableReservations::PassageOf(const CompactionPlan& plan) {
  const int first_level = plan.inputs.front().id.level;
  if (plan.output.id.level <= first_level) return std::nullopt;
  KeyRange keys = RangeOf(plan.inputs.front().tables);
  for (const LiveTable* table : plan.tables()) keys = keys.Joined(table->range());
  if (plan.end.has_value()) keys.largest = std::min<std::string_view>(keys.largest, *plan.end);
  return Passage{keys, first_level, plan.output.id.level};
}

bool TableReservations::Conflicts(const CompactionPlan& plan) const {
  if (tables_.empty()) return false;
  const auto is_taken = [&](const LiveTable* table) { return tables_.contains(table->number()); };
  if (std::ranges::any_of(plan.tables(), is_taken)) return true;
  const std::optional<Passage> mine = PassageOf(plan);
  return mine.has_value() && std::ranges::any_of(running_, [&](const auto& each) {
           const std::optional<Passage>& other = each.second.passage;
           return other.has_value() && mine->first_level <= other->last_level &&
                  other->first_level <= mine->last_level && mine->keys.Overlaps(other->keys);
         });
}

void TableReservations::Reserve(const CompactionPlan& plan) {
  for (const LiveTable* table : plan.tables()) tables_.insert(table->number());
  running_[&plan] = {started_count_++, PassageOf(plan)};
}

void TableReservations::Release(const CompactionPlan& plan) {
  for (const LiveTable* table : plan.tables()) tables_.erase(table->number());
  running_.erase(&plan);
}

}  // namespace siftdb::internal
