#include "db/version/table_locator.h"

#include <algorithm>
#include <string>

#include "db/files/live_table.h"
#include "util/kv/key.h"

namespace siftdb::internal {

Candidate::Candidate(const Table& table, int level, const HashFilter* filter)
    : level(static_cast<uint8_t>(level)), filter(filter), table(&table) {
  if (filter == nullptr) return;
  if (const FuseProbe* const probe = filter->fuse()) {
    inlined = Inlined::kFuse;
    fuse = *probe;
  } else if (filter->bloom() != nullptr) {
    inlined = Inlined::kBloom;
    bloom = filter->bloom()->first_line();
  }
}

[[gnu::noinline]] bool Candidate::PassesSecondTest(KeyHash hash) const {
  return inlined == Inlined::kFuse ? fuse.TailsPass(hash) : MayContain(hash);
}

[[gnu::noinline]] void Candidate::PrefetchSecondTest(KeyHash hash) const {
  if (inlined == Inlined::kFuse) return fuse.PrefetchTails(hash);
  if (inlined == Inlined::kBloom) return filter->bloom()->PrefetchSecondLine(hash);
  if (filter != nullptr) filter->Prefetch(hash);
}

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
      all.emplace_back(table->table(), id.level, filter);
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
