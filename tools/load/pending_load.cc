#include "tools/load/pending_load.h"

#include "tools/files/stop_signals.h"
#include "tools/report/progress.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

uint64_t TakeVarint(std::string_view& bytes) {
  internal::ByteReader reader(bytes);
  const uint64_t number = reader.Varint();
  bytes = reader.Rest();
  return number;
}

}  // namespace

size_t PendingLoad::IndexOf(std::string_view family) {
  if (!targets_.empty() && targets_.back().name == family) return targets_.size() - 1;
  const auto [place, is_new] = indexes_.try_emplace(std::string(family), targets_.size());
  if (is_new) targets_.push_back({place->first});
  return place->second;
}

void PendingLoad::Declare(const FamilyDeclaration& family) {
  const size_t index = IndexOf(family.name);
  targets_[index].time_to_live = family.time_to_live;
}

absl::Status PendingLoad::Add(const Record& record) {
  ++tally_.rows;
  tally_.bytes += record.key.size() + record.value.size();
  has_deadlines_ |= record.deadline.has_value();
  key_.clear();
  value_.clear();
  internal::AppendVarint(key_, IndexOf(record.family));
  internal::AppendVarint(
      value_,
      record.deadline ? static_cast<uint64_t>(record.deadline->time_since_epoch().count()) + 1 : 0);
  return sorter_.Add(key_ += record.key, value_ += record.value);
}

absl::StatusOr<uint64_t> PendingLoad::Commit(DB& db, std::vector<Family>& families,
                                             const std::filesystem::path& scratch, bool is_kept) {
  std::string().swap(value_);  // it may be huge
  if (is_one_step()) {
    const auto drain = [&](RecordSink sink) {
      return sorter_.Drain([&](std::string_view key, std::string_view value) {
        return sink(key.substr(1), value.substr(1));
      });
    };
    return CommitLoad(drain, tally_, families.front(), scratch, memory_bytes_);
  }

  Progress progress("writing", Progress::Unit::kKeys, tally_.rows);
  uint64_t keys = 0;
  SIFTDB_RETURN_IF_ERROR(sorter_.Drain([&](std::string_view key, std::string_view value) {
    if (!is_kept || keys == 0) SIFTDB_RETURN_IF_ERROR(StopSignals::Check());
    progress.Set(++keys);
    Family& family = families[TakeVarint(key)];
    WriteOptions options{.skip_log = true};
    if (const uint64_t stored = TakeVarint(value); stored > 0)
      options.deadline = Deadline(std::chrono::milliseconds(stored - 1));
    return family.Put(key, value, options);
  }));
  SIFTDB_RETURN_IF_ERROR(db.Flush());
  return keys;
}

}  // namespace siftdb::tools
