#include "db/tree/table_locator.h"

#include <algorithm>
#include <string>

namespace siftdb::internal {

TableLocator::TableLocator(const Levels& levels) {
  std::vector<std::string> boundaries;
  std::vector<std::vector<Candidate>> runs;
  for (size_t level = 0; level < levels.size(); ++level) {
    for (const TableRef& table : levels[level]) {
      boundaries.emplace_back(table->range().smallest);
      boundaries.push_back(KeyAfter(table->range().largest));
      const TableFilters* const filters = filters_.emplace_back(table->filters()).get();
      const HashFilter* const filter =
          filters != nullptr && filters->keys.has_value() ? &*filters->keys : nullptr;
      if (level == 0 || table == levels[level].front()) runs.emplace_back();
      runs.back().push_back(
          {filter != nullptr ? filter->bloom() : nullptr, filter, &table->table(), level});
    }
  }
  std::ranges::sort(boundaries);
  boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());
  boundaries_ = KeyIndex::Of(std::vector<std::string_view>(boundaries.begin(), boundaries.end()));

  // No table begins or ends inside an interval, so its first key stands for all of it.
  std::vector<std::span<const Candidate>> ahead(runs.begin(), runs.end());
  std::vector<size_t> starts = {0, 0};
  for (const std::string& first_key : boundaries) {
    for (std::span<const Candidate>& run : ahead) {
      if (!run.empty() && run.front().table->properties().largest_key < first_key)
        run = run.subspan(1);
      if (!run.empty() && run.front().table->properties().smallest_key <= first_key)
        candidates_.push_back(run.front());
    }
    starts.push_back(candidates_.size());
  }
  for (const size_t start : starts) starts_.push_back(candidates_.data() + start);
}

}  // namespace siftdb::internal
