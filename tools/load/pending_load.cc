#include "tools/load/pending_load.h"

#include <array>
#include <bit>
#include "db/api/admin.h"
#include "siftdb/limits.h"
#include "tools/io/files/stop_signals.h"
#include "tools/io/files/whole_file.h"
#include "tools/load/table_series.h"
#include "tools/report/progress.h"

namespace siftdb::tools {
namespace {

template <typename T>
void AppendRaw(T value, std::string& bytes) {
  bytes.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
}

template <typename T>
T TakeRaw(std::string_view& bytes) {
  std::array<char, sizeof(T)> raw = {};
  bytes.remove_prefix(bytes.copy(raw.data(), raw.size()));
  return std::bit_cast<T>(raw);
}

}  // namespace

uint32_t PendingLoad::IndexOf(std::string_view family) {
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
  ++rows_;
  bytes_ += record.key.size() + record.value.size();
  has_deadlines_ |= record.deadline.has_value();
  key_.clear();
  value_.clear();
  AppendRaw(IndexOf(record.family), key_);
  AppendRaw(record.deadline.has_value(), value_);
  if (record.deadline) AppendRaw(*record.deadline, value_);
  return sorter_->Add(key_ += record.key, value_ += record.value);
}

absl::StatusOr<uint64_t> PendingLoad::Drain(admin::RecordSink sink) {
  Progress progress("writing", Progress::Unit::kKeys, rows_);
  uint64_t keys = 0;
  SIFTDB_RETURN_IF_ERROR(sorter_->Drain([&](std::string_view key, std::string_view value) {
    if (StopSignals::Arrived()) return StopSignals::Check();
    progress.Set(++keys);
    return sink(key, value);
  }));
  return keys;
}

absl::StatusOr<uint64_t> PendingLoad::Ingest(Family& family, const std::filesystem::path& scratch) {
  SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions options, family.GetFamilyOptions());
  // Generous, so that there are never more tables than an ingest takes.
  const uint64_t most_bytes = 2 * bytes_ + 64 * rows_;
  TableSeries tables(scratch, options, most_bytes / (kMaxIngestFiles - 1));
  const auto put = [&](std::string_view key, std::string_view value) {
    return tables.Put(key.substr(sizeof(uint32_t)), value.substr(sizeof(bool)));
  };
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t keys, Drain(put));
  SIFTDB_ASSIGN_OR_RETURN(const auto paths, tables.Finish());
  SIFTDB_RETURN_IF_ERROR(StopSignals::Check());
  // A copy, unlike a link, says which family it is of and how new, which a repair may need.
  const Progress progress = Progress::OfReading("ingesting", 2 * BytesAt(scratch));
  SIFTDB_RETURN_IF_ERROR(family.Ingest(paths));
  return keys;
}

absl::StatusOr<uint64_t> PendingLoad::Commit(DB& db, std::vector<Family>& families,
                                             const std::filesystem::path& scratch) {
  std::string().swap(value_);  // it may be huge
  // What was dumped from a family with no time to live must not take on that of its new one.
  std::vector<WriteOptions> usual(targets_.size(), {.skip_log = true});
  for (size_t i = 0; i < targets_.size(); ++i) {
    SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions stored, families[i].GetFamilyOptions());
    if (targets_[i].time_to_live != kForever || stored.time_to_live == kForever) continue;
    usual[i].deadline = Deadline::max();
    has_deadlines_ = true;
  }
  if (is_one_ingest()) return Ingest(families.front(), scratch);
  const auto put = [&](std::string_view key, std::string_view value) {
    const auto target = TakeRaw<uint32_t>(key);
    WriteOptions options = usual[target];
    if (TakeRaw<bool>(value)) options.deadline = TakeRaw<Deadline>(value);
    return families[target].Put(key, value, options);
  };
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t keys, Drain(put));
  SIFTDB_RETURN_IF_ERROR(db.Flush());
  return keys;
}

}  // namespace siftdb::tools
