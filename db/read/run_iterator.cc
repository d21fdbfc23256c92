#include "db/read/run_iterator.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "db/format/key_errors.h"
#include "table/format/index_block.h"

namespace siftdb::internal {

// Where no table qualifies, a seek goes to the one at that end, which then finds no key either.
void RunIterator::Aim(std::string_view key) {
  table_ = Within(run_.first(run_.size() - 1), {key}).begin() - run_.begin();
  rows_.StartScan();
  rows_.Aim(table().table(), InTable(key));
}

void RunIterator::FindRow(std::string_view key) {
  rows_.FindRow(InTable(key));
  SettleForward();
}

void RunIterator::SeekBefore(std::optional<std::string_view> key) {
  table_ = std::max<size_t>(Within(run_, {"", key}).size(), 1) - 1;
  rows_.StartScan();
  rows_.SeekBefore(table().table(), key);
  SettleBackward();
}

void RunIterator::SettleForward() {
  while (!(valid_ = rows_.valid())) {
    if (!rows_.status().ok()) {
      const auto block = ExcuseFailure();
      if (!block.has_value()) return;
      rows_.Seek(table().table(), KeyAfter(block->second));
    } else if (table_ + 1 < run_.size()) {
      ++table_;
      rows_.Seek(table().table(), table().range().smallest);
    } else {
      return;
    }
  }
}

void RunIterator::SettleBackward() {
  while (!(valid_ = rows_.valid() && key() >= table().range().smallest)) {
    if (!rows_.status().ok()) {
      const auto block = ExcuseFailure();
      if (!block.has_value()) return;
      if (block->first > table().range().smallest) {
        // A seek to the block's own first key would read it again.
        const std::string_view separator(block->first.data(), block->first.size() - 1);
        rows_.SeekAtOrBefore(table().table(), separator);
        continue;
      }
    }
    if (table_ == 0) return;
    --table_;
    rows_.SeekBefore(table().table(), std::nullopt);
  }
}

std::optional<std::pair<std::string, std::string>> RunIterator::ExcuseFailure() {
  const BlockIndex& index = table().table().index();
  const size_t block = std::min(rows_.block_number(), index.block_count() - 1);
  std::pair keys(std::string(table().range().smallest), index.separator(block));
  if (block > 0) keys.first = std::max(keys.first, KeyAfter(index.separator(block - 1)));
  const absl::Status& failure = rows_.status();
  if (keys.first > keys.second ||
      (absl::IsDataLoss(failure) &&
       deleted_.Hide(table().properties(), {keys.first, keys.second}))) {
    rows_.ForgetError();
    return keys;
  }
  status_ = !absl::IsDataLoss(failure)
                ? failure
                : absl::DataLossError(absl::StrCat(failure.message(), " (the block has keys from ",
                                                   Quoted(keys.first), " through ",
                                                   Quoted(keys.second), ")"));
  return std::nullopt;
}

void RunIterator::SkipTablesHiddenBy(const Coverage& coverage, Direction direction) {
  const auto is_newer = [&](const LiveTable* table) {
    return table->properties().largest_sequence >= coverage.sequence;
  };
  if (!valid() || is_newer(run_[table_]) || !coverage.end.has_value() || !coverage.Holds(key()))
    return;
  if (direction == Direction::kForward) {
    const Run ahead = Within(run_.subspan(table_), coverage);
    const auto newer = std::ranges::find_if(ahead, is_newer);
    Seek(newer != ahead.end() ? (*newer)->range().smallest : *coverage.end);
  } else {
    const Run behind = Within(run_.first(table_), coverage);
    const auto newer = std::find_if(behind.rbegin(), behind.rend(), is_newer);
    SeekBefore(newer != behind.rend() ? KeyAfter((*newer)->range().largest)
                                      : std::string(coverage.begin));
  }
}

}  // namespace siftdb::internal
