#include "db/version/sorted_run.h"

#include <array>
#include <cassert>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace siftdb::internal {
namespace {

constexpr size_t kMinChunkTables = 24;
constexpr size_t kMaxChunkTables = 96;

}  // namespace

SortedRun::Chunk::Chunk(RunId id, std::span<const TableRef> held)
    : owners(held.begin(), held.end()),
      tables(PointersTo(held)),
      totals(TotalsOf(tables)),
      locator(std::array{RunSlice{id, tables}}) {}

SortedRun::SortedRun(RunId id, const SortedRun* base, Run removed, std::span<const TableRef> added)
    : id_(id) {
  std::vector<TableRef> loose;  // from touched chunks, until they are made into new ones
  if (base == nullptr) {
    loose.assign(added.begin(), added.end());
  } else {
    const std::set<const LiveTable*> going(removed.begin(), removed.end());
    std::map<size_t, std::vector<TableRef>> touched;  // with the tables that each gains
    for (const LiveTable* table : removed) touched[base->ChunkFor(table->range().smallest)];
    for (const TableRef& table : added)
      touched[base->ChunkFor(table->range().smallest)].push_back(table);
    for (size_t i = 0; i < base->chunks_.size(); ++i) {
      const auto gains = touched.find(i);
      if (gains != touched.end()) {
        loose.insert(loose.end(), gains->second.begin(), gains->second.end());
      } else if (loose.empty() || loose.size() >= kMinChunkTables) {
        AddChunks(std::exchange(loose, {}));
        chunks_.push_back(base->chunks_[i]);
        continue;
      }
      std::ranges::copy_if(base->chunks_[i]->owners, std::back_inserter(loose),
                           [&](const TableRef& table) { return !going.contains(table.get()); });
    }
  }
  AddChunks(std::move(loose));

  std::vector<std::string_view> ends;
  for (const auto& chunk : chunks_) totals_.Add(chunk->totals);
  tables_.reserve(totals_.tables);
  for (const auto& chunk : chunks_) {
    tables_.insert(tables_.end(), chunk->tables.begin(), chunk->tables.end());
    ends.push_back(tables_.back()->range().largest);
  }
  chunk_ends_ = KeyIndex::Of(ends);
}

void SortedRun::AddChunks(std::vector<TableRef> tables) {
  std::ranges::sort(tables, {}, [](const TableRef& table) { return table->range().smallest; });
  std::span<const TableRef> rest = tables;
  for (size_t left = (tables.size() + kMaxChunkTables - 1) / kMaxChunkTables; left > 0; --left) {
    const size_t count = rest.size() / left;
    chunks_.push_back(std::make_shared<Chunk>(id_, rest.first(count)));
    assert(IsRun(chunks_.back()->tables));
    rest = rest.subspan(count);
  }
}

}  // namespace siftdb::internal
