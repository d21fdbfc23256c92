#include "db/read/merging_iterator.h"

#include <cstddef>
#include <type_traits>

namespace siftdb::internal {

MergingIterator::MergingIterator(std::span<const std::shared_ptr<const Memtable>> memtables,
                                 std::span<const Run> runs, const BlockAccess& access,
                                 const DeletedRanges& deleted) {
  sources_.reserve(memtables.size() + runs.size());
  order_.reserve(sources_.capacity());
  for (const auto& memtable : memtables) {
    if (memtable->key_count() > 0) sources_.push_back({MemtableIterator(*memtable)});
  }
  for (const Run run : runs) {
    if (!run.empty()) sources_.push_back({RunIterator(run, access, deleted)});
  }
}

// Carries the front source back to its place.
inline void MergingIterator::SinkFront() {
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

void MergingIterator::DropFront() {
  if (const auto* run = std::get_if<RunIterator>(&order_.front()->iterator))
    status_ = run->status();
  order_.erase(order_.begin(), status_.ok() ? order_.begin() + 1 : order_.end());
}

template <typename Move>
void MergingIterator::MoveFront(Move move) {
  Source& source = *order_.front();
  const bool has_key = std::visit(
      [&](auto& iterator) {
        move(iterator);
        if (iterator.valid()) source.key = iterator.key();
        return iterator.valid();
      },
      source.iterator);
  has_key ? SinkFront() : DropFront();
}

template <typename Move>
void MergingIterator::Restart(Direction direction, Move move) {
  direction_ = direction;
  order_.clear();
  for (Source& source : sources_) {
    if (!status_.ok()) return;
    order_.insert(order_.begin(), &source);
    MoveFront(move);
  }
}

void MergingIterator::Seek(std::string_view key) {
  for (const Source& source : sources_) {
    if (const auto* run = std::get_if<RunIterator>(&source.iterator)) run->Prefetch(key);
  }
  Restart(Direction::kForward, [&](auto& iterator) { iterator.Seek(key); });
}

void MergingIterator::SeekBefore(std::optional<std::string_view> key) {
  Restart(Direction::kBackward, [&](auto& iterator) { iterator.SeekBefore(key); });
}

void MergingIterator::SkipTablesHiddenBy(const Coverage& coverage) {
  Restart(direction_, [&]<typename Cursor>(Cursor& iterator) {
    if constexpr (std::is_same_v<Cursor, RunIterator>)
      iterator.SkipTablesHiddenBy(coverage, direction_);
  });
}

void MergingIterator::Advance() {
  for (bool at_old_key = true; at_old_key && valid();) {
    at_old_key = order_.front()->ties_with_next;
    MoveFront([&](auto& iterator) {
      direction_ == Direction::kForward ? iterator.Next() : iterator.Prev();
    });
  }
}

}  // namespace siftdb::internal
