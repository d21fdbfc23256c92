#include "db/tree/table_locator.h"

#include <algorithm>
#include <string>

namespace siftdb::internal {

TableLocator::TableLocator(std::span<const Run> runs) {
  std::vector<std::string> boundaries;
  for (const Run run : runs) {
    for (const TableRef& table : run) {
      boundaries.emplace_back(table->range().smallest);
      boundaries.push_back(KeyAfter(table->range().largest));
    }
  }
  std::ranges::sort(boundaries);
  boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());
  boundaries_ = KeyIndex::Of(std::vector<std::string_view>(boundaries.begin(), boundaries.end()));

  // No table begins or ends inside an interval, so its first key stands for all of it.
  std::vector<Run> ahead(runs.begin(), runs.end());
  starts_ = {0, 0};
  for (const std::string& first_key : boundaries) {
    for (Run& run : ahead) {
      if (!run.empty() && run.front()->range().largest < first_key) run = run.subspan(1);
      if (run.empty() || run.front()->range().smallest > first_key) continue;
      const Table& table = run.front()->table();
      candidates_.push_back({table.filter(), &table});
    }
    starts_.push_back(candidates_.size());
  }
}

}  // namespace siftdb::internal
