#include "db/version/table_locator.h"

#include <algorithm>
#include <string>

#include "db/files/live_table.h"
#include "util/kv/key.h"

namespace siftdb::internal {

TableLocator::TableLocator(std::span<const RunSlice> runs) {
  struct Ahead {
    Run tables;
    size_t candidate;  // of the first of them, in `all`
  };
  std::vector<std::string> boundaries;
  std::vector<Candidate> all;
  std::vector<Ahead> ahead;
  for (const auto& [id, tables] : runs) {
    ahead.push_back({tables, all.size()});
    for (const LiveTable* table : tables) {
      boundaries.emplace_back(table->range().smallest);
      boundaries.push_back(KeyAfter(table->range().largest));
      const TableFilters* const filters = filters_.emplace_back(table->handle()->filters()).get();
      const HashFilter* const filter =
          filters != nullptr && filters->keys.has_value() ? &*filters->keys : nullptr;
      all.push_back({filter != nullptr ? filter->bloom() : nullptr, filter, &table->table(),
                     static_cast<size_t>(id.level)});
    }
  }
  std::ranges::sort(boundaries);
  boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());
  boundaries_ = KeyIndex::Of(std::vector<std::string_view>(boundaries.begin(), boundaries.end()));

  // No table begins or ends inside an interval, so its first key stands for all of it.
  std::vector<size_t> starts = {0, 0};
  for (const std::string& first_key : boundaries) {
    for (Ahead& run : ahead) {
      if (!run.tables.empty() && run.tables.front()->range().largest < first_key)
        run = {run.tables.subspan(1), run.candidate + 1};
      if (!run.tables.empty() && run.tables.front()->range().smallest <= first_key)
        candidates_.push_back(all[run.candidate]);
    }
    starts.push_back(candidates_.size());
  }
  for (const size_t start : starts) starts_.push_back(candidates_.data() + start);
}

}  // namespace siftdb::internal
