// An external merge sort. While the caller fills one buffer, a second thread sorts the last and
// spills it to disk.

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <utility>
#include <vector>

#include "db/admin/record_buffer.h"
#include "db/admin/spill.h"
#include "db/api/admin.h"
#include "db/read/merge_queue.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

using admin::RecordSink;

class ExternalSorter final : public admin::Sorter {
 public:
  // Two buffers, and a third of the memory for the program and the blocks of a merge.
  ExternalSorter(size_t memory_bytes, std::filesystem::path spill_directory)
      : buffer_bytes_(memory_bytes / 3),
        spill_directory_(std::move(spill_directory)),
        filling_(std::make_unique<RecordBuffer>(buffer_bytes_)) {}

  absl::Status Add(std::string_view key, std::string_view value) override {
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

  absl::Status Drain(RecordSink sink) override {
    SIFTDB_RETURN_IF_ERROR(WaitForSpill());
    if (runs_.empty()) return std::exchange(filling_, nullptr)->Drain(sink);
    SIFTDB_RETURN_IF_ERROR(SpillBuffer(*std::exchange(filling_, nullptr)));
    while (runs_.size() > RunsPerMerge())
      SIFTDB_RETURN_IF_ERROR(
          MergeIntoRun(std::min(RunsPerMerge(), runs_.size() - RunsPerMerge() + 1)));
    return MergeRuns(runs_.size(), sink);
  }

 private:
  struct Run {
    std::unique_ptr<Spill> spill;
    int merges = 0;  // that its records have been through
  };

  struct Source : MergeSource {
    std::unique_ptr<Spill> spill;
  };

  // A merge holds a block of each run, and a block holds whole records.
  size_t RunsPerMerge() const {
    return std::clamp<size_t>(buffer_bytes_ / (2 * Spill::kBlockBytes + largest_record_bytes_), 2,
                              128);
  }

  absl::Status WaitForSpill() { return spilling_.valid() ? spilling_.get() : absl::OkStatus(); }

  // Runs that have been merged equally often are merged once more when there are enough of them.
  absl::Status SpillBuffer(RecordBuffer& buffer) {
    SIFTDB_RETURN_IF_ERROR(AddRun(0, [&](RecordSink sink) { return buffer.Drain(sink); }));
    const size_t count = RunsPerMerge();
    while (runs_.size() >= count && runs_[runs_.size() - count].merges == runs_.back().merges)
      SIFTDB_RETURN_IF_ERROR(MergeIntoRun(count));
    return absl::OkStatus();
  }

  absl::Status MergeIntoRun(size_t count) {
    return AddRun(runs_[runs_.size() - count].merges + 1,
                  [&](RecordSink sink) { return MergeRuns(count, sink); });
  }

  absl::Status AddRun(int merges, absl::FunctionRef<absl::Status(RecordSink)> fill) {
    SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<Spill> spill, Spill::Create(spill_directory_));
    SIFTDB_RETURN_IF_ERROR(
        fill([&](std::string_view key, std::string_view value) { return spill->Add(key, value); }));
    SIFTDB_RETURN_IF_ERROR(spill->Rewind());
    runs_.push_back({std::move(spill), merges});
    return absl::OkStatus();
  }

  // Takes the newest `count` runs away.
  absl::Status MergeRuns(size_t count, RecordSink sink) {
    absl::Status status;
    const auto move = [&](Source& source) {
      const absl::StatusOr<bool> has_record = source.spill->Next();
      status.Update(has_record.status());
      source.key = source.spill->key();
      return has_record.value_or(false);
    };
    std::vector<Source> sources(count);
    MergeQueue<Source> queue(count);
    for (Source& source : sources) {
      source.spill = std::move(runs_.back().spill);
      runs_.pop_back();
      if (move(source)) queue.Add(source);
    }
    for (; status.ok() && !queue.empty(); queue.Advance(move))
      SIFTDB_RETURN_IF_ERROR(sink(queue.front().key, queue.front().spill->value()));
    return status;
  }

  const size_t buffer_bytes_;
  const std::filesystem::path spill_directory_;
  std::atomic<size_t> largest_record_bytes_ = 0;
  std::unique_ptr<RecordBuffer> filling_;
  std::vector<Run> runs_;  // oldest first; the second thread's while it runs
  // Last, so that it is waited for before the rest goes.
  std::future<absl::Status> spilling_;
};

}  // namespace
}  // namespace siftdb::internal

std::unique_ptr<siftdb::admin::Sorter> siftdb::admin::Sorter::Create(
    size_t memory_bytes, std::filesystem::path spill_directory) {
  return std::make_unique<internal::ExternalSorter>(memory_bytes, std::move(spill_directory));
}
