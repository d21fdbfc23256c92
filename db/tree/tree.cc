#include "db/tree/tree.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::internal {

namespace {

void Fill(View& view, const TreeContents& contents, const FamilySettings& settings) {
  view.memtables = {contents.memtable};
  view.version = contents.version;
  view.flushed_sequence = contents.flushed_sequence;
  view.notes = std::make_shared<ReadNotes>();  // writes that skipped the log turn up in the past

  view.settings = std::make_shared<FamilySettings>(settings);
}

}  // namespace

size_t WriteBufferBytes(const FamilyOptions& options, const MemoryLedger& ledger) {
  return std::min(options.write_buffer_size, ledger.lone_buffer_bytes());
}

Tree::Tree(const TreeContents& contents, MemoryLedger& ledger)
    : id_(contents.id), ledger_(ledger), active_(contents.memtable), name_(contents.name) {
  auto first = std::make_shared<View>();
  Fill(*first, contents, contents.settings);
  first->counts = counts_;
  const MutexLock lock(mutex_);
  Publish(std::move(first));
}

std::shared_ptr<const View> Tree::view() const {
  const ViewGuard guard(*this);
  return guard.get() != nullptr ? guard.get()->shared_from_this() : nullptr;
}

absl::Status Tree::ClosedStatus() const {
  if (!dropped_) return ClosedError();
  return absl::FailedPreconditionError(
      absl::StrCat("the family \"", absl::CHexEscape(name_), "\" has been dropped"));
}

void Tree::SealActiveMemtable() {
  active_ = std::make_shared<Memtable>(std::min(write_buffer_bytes(), ledger_.buffer_bytes()));
  buffer_charge_.reset();
  Update([&](View& view) { view.memtables.insert(view.memtables.begin(), active_); });
}

void Tree::Replace(const TreeContents& contents) {
  active_ = contents.memtable;
  Update([&](View& view) {
    Fill(view, contents,
         contents.settings.WithOperator(view.options().merge_operator).value_or(contents.settings));
  });
}

void Tree::Update(absl::FunctionRef<void(View&)> change) {
  const MutexLock lock(mutex_);
  if (current_ == nullptr) return;
  auto next = std::make_shared<View>(*current_);
  change(*next);
  Publish(std::move(next));
}

void Tree::ReleaseOldViews() {
  std::vector<std::shared_ptr<const View>> old;
  {
    const MutexLock lock(mutex_);
    old.swap(replaced_);
  }
  // A lookup takes microseconds, unless it is stuck on a disk. That must not hold up the jobs.
  constexpr int kRounds = 20;
  if (!old.empty()) ThreadSlot::FenceReaders();
  for (int round = 0; !old.empty() && round < kRounds; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(10 * round));
    std::erase_if(old, [](const auto& view) {
      return !ThreadSlot::IsGuarded(HazardKind::kView, view.get());
    });
  }
  const MutexLock lock(mutex_);
  replaced_.insert(replaced_.end(), old.begin(), old.end());
}

void Tree::Close(End end) {
  dropped_ = end == End::kDropped;
  active_.reset();
  buffer_charge_.reset();
  {
    const MutexLock lock(mutex_);
    Publish(nullptr);
  }
  ReleaseOldViews();
}

void Tree::Publish(std::shared_ptr<const View> next) {
  published_ = next.get();
  level0_count_ = next != nullptr ? next->version->levels()[0].size() : 0;
  if (next != nullptr) {
    write_buffer_bytes_ = WriteBufferBytes(next->options(), ledger_);
    time_to_live_ = next->options().time_to_live;
  }
  if (current_ != nullptr) replaced_.push_back(std::move(current_));
  current_ = std::move(next);
}

}  // namespace siftdb::internal
