#include "db/read/merging_iterator.h"

#include <type_traits>

namespace siftdb::internal {

MergingIterator::MergingIterator(std::span<const std::shared_ptr<const Memtable>> memtables,
                                 std::span<const Run> runs, const BlockAccess& access,
                                 const DeletedRanges& deleted)
    : queue_(memtables.size() + runs.size()) {
  sources_.reserve(memtables.size() + runs.size());
  for (const auto& memtable : memtables) {
    if (memtable->key_count() > 0) sources_.push_back({{}, MemtableIterator(*memtable)});
  }
  for (const Run run : runs) {
    if (!run.empty()) sources_.push_back({{}, RunIterator(run, access, deleted)});
  }
}

// False at its end, and after an error.
template <typename Move>
bool MergingIterator::MoveSource(Source& source, Move move) {
  const bool has_key = std::visit(
      [&](auto& iterator) {
        move(iterator);
        if (iterator.valid()) source.key = iterator.key();
        return iterator.valid();
      },
      source.iterator);
  if (has_key) [[likely]]
    return true;
  if (const auto* run = std::get_if<RunIterator>(&source.iterator)) status_.Update(run->status());
  return false;
}

template <typename Move>
void MergingIterator::Restart(Direction direction, Move move) {
  queue_.Restart(direction);
  for (Source& source : sources_) {
    if (!status_.ok()) break;
    if (MoveSource(source, move)) queue_.Add(source);
  }
  if (!status_.ok()) Stop();
}

template <typename Cursor, typename Step>
void MergingIterator::ForEach(Step step) {
  for (Source& source : sources_) {
    if (auto* const iterator = std::get_if<Cursor>(&source.iterator)) step(*iterator);
  }
}

// A seek is a chain of cache misses in each source. Taking them a link at a time overlaps those.
void MergingIterator::Seek(std::string_view key) {
  if (!status_.ok()) return;
  ForEach<RunIterator>([&](RunIterator& run) { run.Aim(key); });
  ForEach<RunIterator>([&](RunIterator& run) { run.FindBlock(); });
  ForEach<MemtableIterator>([&](MemtableIterator& memtable) { memtable.Seek(key); });
  ForEach<RunIterator>([&](RunIterator& run) { run.OpenBlock(); });
  Restart(Direction::kForward, [&]<typename Cursor>(Cursor& iterator) {
    if constexpr (std::is_same_v<Cursor, RunIterator>) iterator.FindRow(key);
  });
}

void MergingIterator::SeekBefore(std::optional<std::string_view> key) {
  Restart(Direction::kBackward, [&](auto& iterator) { iterator.SeekBefore(key); });
}

void MergingIterator::SkipTablesHiddenBy(const Coverage& coverage) {
  Restart(direction(), [&]<typename Cursor>(Cursor& iterator) {
    if constexpr (std::is_same_v<Cursor, RunIterator>)
      iterator.SkipTablesHiddenBy(coverage, direction());
  });
}

// Flattened, since whether its small parts are inlined would otherwise depend on the other files
// that it is compiled with.
[[gnu::flatten]] void MergingIterator::Advance() {
  queue_.Advance([&](Source& source) {
    return MoveSource(source, [&](auto& iterator) {
      direction() == Direction::kForward ? iterator.Next() : iterator.Prev();
    });
  });
  if (!status_.ok()) [[unlikely]]
    Stop();
}

}  // namespace siftdb::internal
