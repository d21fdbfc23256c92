#include "db/recovery/replay.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "db/format/wal_format.h"
#include "db/recovery/commit_replay.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

absl::Status ReplayChain(WalChain chain, CommitReplay& commits, Replayed& outcome) {
  const auto note_progress = [&, &wals = outcome.wals] {
    const WalMetadata& wal = chain.wal().listed;
    if (wals.empty() || wals.back().number != wal.number) wals.emplace_back();
    wals.back() = {wal.number, wal.id, chain.place().offset, commits.last_sequence()};
  };
  for (bool has_void_event = false;;) {
    if (!has_void_event) note_progress();
    SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalRecord> record, chain.Next());
    if (!record.has_value()) return chain.CheckEnd();
    if (record->type > WalRecordType::kBatch) continue;
    // No commit is made after an event that was cut short, so this one has taken effect.
    if (has_void_event) {
      outcome.manifest_lag = InFile(absl::DataLossError("the manifest is older than this log"),
                                    chain.wal().path, chain.record_offset());
      return absl::OkStatus();
    }
    if (absl::Status values = commits.OpenValues(*record, chain.wal().listed); !values.ok()) {
      if (!absl::IsDataLoss(values)) return values;
      outcome.lacks_a_value = true;
      SIFTDB_ASSIGN_OR_RETURN(const bool was_synced, chain.IsSyncedPast(chain.record_offset()));
      return was_synced ? values : absl::OkStatus();
    }
    SIFTDB_RETURN_IF_ERROR(InFile(commits.Take(*record), chain.wal().path, chain.record_offset()));
    has_void_event = commits.IsVoid(*record);
  }
}

}  // namespace

absl::StatusOr<Replayed> ReplayWals(std::span<const OpenWal> wals,
                                    std::span<FamilyContents> families, TableCache& tables,
                                    const ManifestCounters& manifest) {
  Replayed outcome;
  if (wals.empty()) return outcome;
  for (const OpenWal& wal : wals)
    SIFTDB_RETURN_IF_ERROR(InFile(wal.From().CheckHeader(), wal.path, 0));
  const auto find = [&](FamilyId id) {
    const auto family = std::ranges::lower_bound(families, id, {}, &FamilyContents::id);
    return family != families.end() && family->id == id ? &*family : nullptr;
  };
  CommitReplay commits(find, tables, manifest, Sequence{});
  SIFTDB_RETURN_IF_ERROR(ReplayChain({wals, kWalHeaderBytes}, commits, outcome));
  outcome.last_sequence = commits.last_sequence();
  outcome.last_skipped = commits.last_skipped();
  outcome.has_deadlines = commits.has_deadlines();
  return outcome;
}

}  // namespace siftdb::internal
