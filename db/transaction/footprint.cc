#include "db/transaction/footprint.h"

#include <iterator>
#include <span>
#include <utility>

#include "db/format/key_errors.h"
#include "db/read/get_context.h"
#include "db/version/read_state.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

void Footprint::AddWrite(const Change& change, WriteNumber number) {
  auto place = writes_.lower_bound(change.key);
  const bool is_known = place != writes_.end() && place->first == change.key;
  const auto* const write = new (arena_.allocate(sizeof(OwnWrite), alignof(OwnWrite)))
      OwnWrite{number, change.kind, Copy(change.value), is_known ? place->second : nullptr};
  if (is_known) {
    place->second = write;
  } else {
    place = writes_.emplace_hint(place, Copy(change.key), write);
  }
  if (change.kind != EntryKind::kDeletion) deleted_spans_.SplitAt(place);
  size_bytes_ += kBytesPerItem + change.key.size() + change.value.size();
}

void Footprint::AddRead(std::string_view key) {
  const auto place = keys_read_.lower_bound(key);
  if (place != keys_read_.end() && *place == key) return;
  keys_read_.insert(place, Copy(key));
  size_bytes_ += kBytesPerItem + key.size();
}

void Footprint::AddRead(const KeySpan& keys) {
  if (keys.end.has_value() && *keys.end <= keys.begin) return;
  const auto reaches = [](const auto& end, std::string_view key) { return !end || *end >= key; };
  const auto bytes_of = [](const Ranges::value_type& range) {
    return kBytesPerItem + range.first.size() + (range.second ? range.second->size() : 0);
  };
  auto next = ranges_read_.upper_bound(keys.begin);
  if (next != ranges_read_.begin() && reaches(std::prev(next)->second, keys.begin)) {
    size_bytes_ -= bytes_of(*std::prev(next));
  } else if (next != ranges_read_.end() && reaches(keys.end, next->first)) {
    // As in each step of a backward scan, which so allocates nothing.
    size_bytes_ -= bytes_of(*next);
    auto widened = ranges_read_.extract(next++);
    widened.key() = keys.begin;
    ranges_read_.insert(next, std::move(widened));
  } else {
    ranges_read_.emplace_hint(next, keys.begin, keys.end);
  }
  const auto range = std::prev(next);

  std::optional<std::string>& end = range->second;
  const auto extend_to = [&](const auto& other) {
    if (end.has_value() && reaches(other, *end)) end = other;
  };
  extend_to(keys.end);
  for (; next != ranges_read_.end() && reaches(end, next->first); next = ranges_read_.erase(next)) {
    extend_to(next->second);
    size_bytes_ -= bytes_of(*next);
  }
  size_bytes_ += bytes_of(*range);
}

absl::Status Footprint::ApplyOperands(std::string_view key, const OwnWrite& newest,
                                      StoredReader read_stored, std::string& value) {
  const auto merged = merged_.find(key);
  const OwnWrite* const known = merged != merged_.end() ? merged->second.through : nullptr;
  const auto writes = newest.InEffect(known);
  std::span operands = std::span(writes).subspan(1);
  const OwnWrite& base = *writes.front();
  bool exists = base.kind != EntryKind::kDeletion;
  if (&base == known) {
    value = merged->second.value;
  } else if (base.kind != EntryKind::kOperand) {
    value = base.value;
  } else {
    value.clear();
    SIFTDB_ASSIGN_OR_RETURN(exists, read_stored(value));
    operands = writes;
  }

  const std::shared_ptr<const ReadState> state = family_->state();
  if (state == nullptr) return family_->ClosedStatus();
  for (const OwnWrite* operand : operands) {
    SIFTDB_RETURN_IF_ERROR(
        AboutKey(ApplyOperand(*state->options().merge_operator, key, operand->value,
                              std::exchange(exists, true), value),
                 key, family_->name()));
  }
  // Or a transaction that reads a key after each of its merges would take time by their square.
  constexpr size_t kOperandsWorthKeeping = 16;
  if (operands.size() >= kOperandsWorthKeeping &&
      (known == nullptr || known->number < newest.number))
    merged_[std::string(key)] = {&newest, value};
  return absl::OkStatus();
}

std::vector<KeySpan> Footprint::RangesRead() const {
  std::vector<KeySpan> ranges;
  ranges.reserve(ranges_read_.size());
  for (const auto& [begin, end] : ranges_read_) ranges.push_back({begin, end});
  return ranges;
}

std::string_view Footprint::Copy(std::string_view bytes) {
  if (bytes.empty()) return "";
  char* const copy = static_cast<char*>(arena_.allocate(bytes.size(), 1));
  StoreBytes(copy, bytes);
  return {copy, bytes.size()};
}

}  // namespace siftdb::internal
