#include "db/read/merge_cursor.h"

namespace siftdb::internal {

MergeCursor::MergeCursor(std::span<const std::shared_ptr<const Memtable>> memtables,
                         std::span<const Run> runs, const BlockAccess& access) {
  sources_.reserve(memtables.size() + runs.size());
  order_.reserve(sources_.capacity());
  for (const auto& memtable : memtables) {
    if (memtable->key_count() > 0) sources_.push_back({MemtableCursor(*memtable)});
  }
  for (const Run run : runs) {
    if (!run.empty()) sources_.push_back({RunCursor(run, access)});
  }
}

// Carries the front source back to its place.
inline void MergeCursor::SinkFront() {
  Source* const source = order_.front();
  source->ties_with_next = false;
  size_t place = 0;
  for (; place + 1 < order_.size(); ++place) {
    Source* const next = order_[place + 1];
    const int order = CompareKeys(source->key, next->key);
    if (order == 0 ? source < next : (order < 0) == (direction_ == Direction::kForward)) {
      source->ties_with_next = order == 0;
      break;
    }
    next->ties_with_next |= order == 0;
    order_[place] = next;
  }
  order_[place] = source;
}

void MergeCursor::DropFront() {
  if (const auto* run = std::get_if<RunCursor>(&order_.front()->cursor)) status_ = run->status();
  order_.erase(order_.begin(), status_.ok() ? order_.begin() + 1 : order_.end());
}

template <typename Move>
void MergeCursor::MoveFront(Move move) {
  Source& source = *order_.front();
  const bool has_key = std::visit(
      [&](auto& cursor) {
        move(cursor);
        if (cursor.valid()) source.key = cursor.key();
        return cursor.valid();
      },
      source.cursor);
  has_key ? SinkFront() : DropFront();
}

template <typename Move>
void MergeCursor::Restart(Direction direction, Move move) {
  direction_ = direction;
  order_.clear();
  for (Source& source : sources_) {
    if (!status_.ok()) return;
    order_.insert(order_.begin(), &source);
    MoveFront(move);
  }
}

void MergeCursor::Seek(std::string_view key) {
  for (const Source& source : sources_) {
    if (const auto* run = std::get_if<RunCursor>(&source.cursor)) run->Prefetch(key);
  }
  Restart(Direction::kForward, [&](auto& cursor) { cursor.Seek(key); });
}

void MergeCursor::SeekBefore(std::optional<std::string_view> key) {
  Restart(Direction::kBackward, [&](auto& cursor) { cursor.SeekBefore(key); });
}

void MergeCursor::SkipTablesHiddenBy(const Coverage& coverage) {
  Restart(direction_, [&]<typename Cursor>(Cursor& cursor) {
    if constexpr (std::is_same_v<Cursor, RunCursor>)
      cursor.SkipTablesHiddenBy(coverage, direction_);
  });
}

void MergeCursor::Advance() {
  for (bool at_old_key = true; at_old_key && valid();) {
    at_old_key = order_.front()->ties_with_next;
    MoveFront(
        [&](auto& cursor) { direction_ == Direction::kForward ? cursor.Next() : cursor.Prev(); });
  }
}

}  // namespace siftdb::internal
