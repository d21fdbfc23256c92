#include "db/version/column_family.h"

#include <thread>
#include <utility>

#include "db/format/key_errors.h"
#include "siftdb/options.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

void FillReadState(ReadState& state, const FamilyContents& contents,
                   const FamilySettings& settings) {
  state.memtables = {contents.memtable};
  state.unflushed_value_files.clear();
  for (const std::shared_ptr<ValueFile>& file : contents.value_files)
    state.unflushed_value_files.push_back({contents.memtable.get(), file, nullptr});
  state.version = contents.version;
  state.flushed_sequence = contents.flushed_sequence;
  state.hints = std::make_shared<ReadHints>();  // writes that skipped the log turn up in the past
  state.settings = std::make_shared<FamilySettings>(settings);
}

// The size of a family's write buffer while no other competes for the memory budget.
size_t WriteBufferBytes(const FamilyOptions& options, const MemoryLedger& ledger) {
  return std::min<size_t>(options.write_buffer_size, ledger.lone_buffer_bytes());
}

}  // namespace

FamilyContents FamilyContents::Empty(const FamilyState& stored, const MemoryLedger& ledger) {
  return {stored.id,
          stored.name,
          stored.settings,
          stored.flushed_sequence,
          std::make_shared<Version>(),
          std::make_shared<Memtable>(WriteBufferBytes(stored.settings.options, ledger),
                                     ledger.spare_pages())};
}

ColumnFamily::ColumnFamily(const FamilyContents& contents, MemoryLedger& ledger)
    : id_(contents.id),
      unreadable_(!contents.damage.ok()),
      ledger_(ledger),
      name_(std::make_shared<std::string>(contents.name)),
      damage_(contents.damage) {
  if (unreadable_) return;
  active_ = contents.memtable;
  auto first = std::make_shared<ReadState>();
  FillReadState(*first, contents, contents.settings);
  first->family_name = name_;
  first->counts = counts_;
  const MutexLock lock(mutex_);
  Publish(std::move(first));
}

std::shared_ptr<const ReadState> ColumnFamily::state() const {
  const ReadStateGuard guard(*this);
  return guard.get() != nullptr ? guard.get()->shared_from_this() : nullptr;
}

// Every state shares the counts, and nothing else does.
bool ColumnFamily::is_state_held() const {
  const MutexLock lock(mutex_);
  return current_.use_count() > 1 || counts_.use_count() > 2;
}

absl::Status ColumnFamily::ClosedStatus() const {
  if (unreadable_) return damage_;
  if (!dropped_) return ClosedError();
  return absl::FailedPreconditionError("the family " + Quoted(name()) + " has been dropped");
}

absl::Status ColumnFamily::compaction_error() const {
  if (!has_compaction_error()) return absl::OkStatus();
  const MutexLock lock(mutex_);
  return error_;
}

void ColumnFamily::SetCompactionError(absl::Status error) {
  const MutexLock lock(mutex_);
  has_error_ = !error.ok();
  error_ = std::move(error);
}

void ColumnFamily::SwitchMemtable() {
  active_ = std::make_shared<Memtable>(std::min(write_buffer_bytes(), ledger_.buffer_bytes()),
                                       ledger_.spare_pages());
  buffer_charge_.reset();
  needs_switch_ = false;
  Change([&](ReadState& state) { state.memtables.insert(state.memtables.begin(), active_); });
}

void ColumnFamily::AddValueFile(std::shared_ptr<ValueFile> file,
                                std::shared_ptr<ValueFileWriter> writer) {
  file->SetListed(true);
  Change([&](ReadState& state) {
    state.unflushed_value_files.push_back({active_.get(), std::move(file), std::move(writer)});
  });
}

void ColumnFamily::RemoveValueFile(ValueFile& file) {
  file.SetListed(false);
  Change([&](ReadState& state) {
    std::erase_if(state.unflushed_value_files,
                  [&](const UnflushedValueFile& each) { return each.file.get() == &file; });
  });
}

void ColumnFamily::ForgetUnflushedValueFiles() {
  if (!is_open() || state()->unflushed_value_files.empty()) return;
  Change([](ReadState& state) { state.unflushed_value_files.clear(); });
}

void ColumnFamily::InstallVersion(std::shared_ptr<const Version> version, Sequence flushed_sequence,
                                  size_t flushed_memtables, std::span<const KeyRange> ingested) {
  if (const std::shared_ptr<const ReadState> before = state())
    before->CarryHintsOver(flushed_sequence, flushed_memtables, ingested);
  Change([&](ReadState& state) {
    state.version = std::move(version);
    state.version_number = VersionNumber{Raw(state.version_number) + 1};
    state.flushed_sequence = flushed_sequence;
    std::erase_if(state.unflushed_value_files, [&](const UnflushedValueFile& each) {
      return each.IsOf(Memtables(state.memtables).last(flushed_memtables));
    });
    state.memtables.resize(state.memtables.size() - flushed_memtables);
  });
}

void ColumnFamily::InstallSettings(const FamilySettings& settings) {
  Change([&](ReadState& state) { state.settings = std::make_shared<FamilySettings>(settings); });
}

FamilyContents ColumnFamily::Contents() const {
  const std::shared_ptr<const ReadState> present = state();
  FamilyContents contents{
      id_, name(), *present->settings, present->flushed_sequence, present->version, active_};
  for (const UnflushedValueFile& each : present->unflushed_value_files)
    contents.value_files.push_back(each.file);
  return contents;
}

void ColumnFamily::Replace(const FamilyContents& contents) {
  if (unreadable_) return;
  active_ = contents.memtable;
  Change([&](ReadState& state) {
    FamilySettings settings = contents.settings;
    if (state.settings->merge_operator_name == settings.merge_operator_name ||
        settings.merge_operator_name.empty()) {
      settings.merge_operator_name = state.settings->merge_operator_name;
      settings.options.merge_operator = state.options().merge_operator;
    }
    FillReadState(state, contents, settings);
  });
}

void ColumnFamily::Close(End end) {
  dropped_ = end == End::kDropped;
  unreadable_ = false;
  active_.reset();
  buffer_charge_.reset();
  const MutexLock lock(mutex_);
  Publish(nullptr);
}

void ColumnFamily::ReleaseOldStates() {
  AssertNoLockFrom(LockRank::kCatalog);
  std::vector<std::shared_ptr<const ReadState>> old;
  if (const MutexLock lock(mutex_); !replaced_.empty()) old.swap(replaced_);
  if (old.empty()) return;
  // A lookup takes microseconds, unless it is stuck on a disk. That must not hold up the jobs.
  constexpr int kRounds = 20;
  ThreadSlot::FenceReaders();
  for (int round = 0; !old.empty() && round < kRounds; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(10 * round));
    std::erase_if(old, [](const auto& state) {
      return !ThreadSlot::IsGuarded(HazardKind::kReadState, state.get());
    });
  }
  const MutexLock lock(mutex_);
  replaced_.insert(replaced_.end(), old.begin(), old.end());
}

void ColumnFamily::Change(absl::FunctionRef<void(ReadState&)> change) {
  const MutexLock lock(mutex_);
  if (current_ == nullptr) return;
  auto next = std::make_shared<ReadState>(*current_);
  change(*next);
  Publish(std::move(next));
}

void ColumnFamily::Publish(std::shared_ptr<const ReadState> next) {
  published_ = next.get();
  level0_runs_ = next != nullptr ? next->version->level0().size() : 0;
  if (next != nullptr) {
    write_buffer_bytes_ = WriteBufferBytes(next->options(), ledger_);
    large_value_bytes_ = next->options().large_value_size.get();
    value_buffer_bytes_ = next->options().write_buffer_size.get();
    time_to_live_ = next->options().time_to_live.get();
  }
  if (current_ != nullptr) replaced_.push_back(std::move(current_));
  current_ = std::move(next);
}

}  // namespace siftdb::internal
