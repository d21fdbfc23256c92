#include "tools/load/sorter.h"

#include <algorithm>
#include <utility>

#include "util/base/status.h"
#include "util/kv/key.h"

namespace siftdb::tools {

// Two buffers, and a third of the memory for the program and the blocks of a merge.
Sorter::Sorter(size_t memory_bytes, std::filesystem::path spill_directory)
    : buffer_bytes_(memory_bytes / 3),
      spill_directory_(std::move(spill_directory)),
      filling_(std::make_unique<RecordBuffer>(buffer_bytes_)) {}

absl::Status Sorter::Add(std::string_view key, std::string_view value) {
  filling_->Add(key, value);
  if (key.size() + value.size() > largest_record_bytes_)
    largest_record_bytes_ = key.size() + value.size();
  if (filling_->memory_bytes() < buffer_bytes_) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(WaitForSpill());
  spilling_ = std::async(std::launch::async, [this, full = std::move(filling_)]() mutable {
    return SpillBuffer(*std::exchange(full, nullptr));
  });
  filling_ = std::make_unique<RecordBuffer>(buffer_bytes_);
  return absl::OkStatus();
}

absl::Status Sorter::Drain(RecordSink sink) {
  SIFTDB_RETURN_IF_ERROR(WaitForSpill());
  if (runs_.empty()) return std::exchange(filling_, nullptr)->Drain(sink);
  SIFTDB_RETURN_IF_ERROR(SpillBuffer(*std::exchange(filling_, nullptr)));
  while (runs_.size() > RunsPerMerge())
    SIFTDB_RETURN_IF_ERROR(
        MergeIntoRun(std::min(RunsPerMerge(), runs_.size() - RunsPerMerge() + 1)));
  return MergeRuns(runs_.size(), sink);
}

// A merge holds a block of each run, and a block holds whole records.
size_t Sorter::RunsPerMerge() const {
  return std::clamp<size_t>(buffer_bytes_ / (2 * Spill::kBlockBytes + largest_record_bytes_), 2,
                            128);
}

absl::Status Sorter::WaitForSpill() {
  return spilling_.valid() ? spilling_.get() : absl::OkStatus();
}

// Runs that have been merged equally often are merged once more when there are enough of them.
absl::Status Sorter::SpillBuffer(RecordBuffer& buffer) {
  SIFTDB_RETURN_IF_ERROR(AddRun(0, [&](RecordSink sink) { return buffer.Drain(sink); }));
  const size_t count = RunsPerMerge();
  while (runs_.size() >= count && runs_[runs_.size() - count].merges == runs_.back().merges)
    SIFTDB_RETURN_IF_ERROR(MergeIntoRun(count));
  return absl::OkStatus();
}

absl::Status Sorter::MergeIntoRun(size_t count) {
  return AddRun(runs_[runs_.size() - count].merges + 1,
                [&](RecordSink sink) { return MergeRuns(count, sink); });
}

absl::Status Sorter::AddRun(int merges, absl::FunctionRef<absl::Status(RecordSink)> fill) {
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<Spill> spill, Spill::Create(spill_directory_));
  SIFTDB_RETURN_IF_ERROR(
      fill([&](std::string_view key, std::string_view value) { return spill->Add(key, value); }));
  SIFTDB_RETURN_IF_ERROR(spill->Rewind());
  runs_.push_back({std::move(spill), merges});
  return absl::OkStatus();
}

absl::Status Sorter::MergeRuns(size_t count, RecordSink sink) {
  std::vector<std::unique_ptr<Spill>> newest_first;
  std::vector<size_t> heap;
  for (; newest_first.size() < count; runs_.pop_back()) {
    SIFTDB_ASSIGN_OR_RETURN(const bool has_records, runs_.back().spill->Next());
    if (has_records) heap.push_back(newest_first.size());
    newest_first.push_back(std::move(runs_.back().spill));
  }
  const auto is_later = [&](size_t a, size_t b) {
    const int order = internal::CompareKeys(newest_first[a]->key(), newest_first[b]->key());
    return order != 0 ? order > 0 : a > b;
  };
  std::make_heap(heap.begin(), heap.end(), is_later);
  for (bool is_replaced = false; !heap.empty();) {
    std::pop_heap(heap.begin(), heap.end(), is_later);
    Spill& first = *newest_first[heap.back()];
    if (!is_replaced) SIFTDB_RETURN_IF_ERROR(sink(first.key(), first.value()));
    is_replaced = heap.size() > 1 && newest_first[heap.front()]->key() == first.key();
    SIFTDB_ASSIGN_OR_RETURN(const bool has_more, first.Next());
    has_more ? std::push_heap(heap.begin(), heap.end(), is_later) : heap.pop_back();
  }
  return absl::OkStatus();
}

}  // namespace siftdb::tools
