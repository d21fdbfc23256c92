#include "db/standalone/ingest.h"

#include <deque>
#include <future>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/place.h"
#include "db/standalone/standalone_table.h"
#include "table/build/table_copier.h"
#include "table/read/verify.h"
#include "util/base/status.h"
#include "util/sync/beside.h"

namespace siftdb::internal {
namespace {

struct Arrival {
  explicit Arrival(const TableSite& site) : table(site) {}

  NewTable table;
  std::unique_ptr<TableCopier> copier;  // null if it was linked
  uint64_t size_bytes = 0;
};

absl::Status LinkOrCopy(Engine& engine, const Table& source, const IngestOptions& options,
                        Arrival& arrival) {
  if (options.link) {
    SIFTDB_ASSIGN_OR_RETURN(const Place place,
                            Place::Open(engine.file_system(), source.file().path()));
    SIFTDB_ASSIGN_OR_RETURN(const bool linked, arrival.table.Link(*place.parent, place.name,
                                                                  source.file().footer().id));
    arrival.size_bytes = source.file().size_bytes();
    if (linked) return absl::OkStatus();
  }
  SIFTDB_ASSIGN_OR_RETURN(auto file, arrival.table.Create());
  arrival.copier = std::make_unique<TableCopier>(std::move(file), arrival.table.id());
  return arrival.copier->Copy(source, [&] { return engine.gate().status(); });
}

// Right checksums do not show that a file is sorted, so every key is checked, beside the copying.
absl::Status BringIn(Engine& engine, const std::filesystem::path& path,
                     const IngestOptions& options, Arrival& arrival) {
  SIFTDB_ASSIGN_OR_RETURN(const std::shared_ptr<const Table> source,
                          OpenStandaloneTable(engine.file_system(), path));
  std::future<absl::Status> checked = RunBeside(engine.executor(), [&engine, source] {
    return FirstFault(*source, [&] { return engine.gate().status(); });
  });
  absl::Status outcome = LinkOrCopy(engine, *source, options, arrival);
  outcome.Update(checked.get());
  return outcome;
}

absl::StatusOr<TableRef> Number(Arrival& arrival, FamilyId family, Sequence sequence) {
  if (arrival.copier == nullptr) return arrival.table.Open(arrival.size_bytes, sequence);
  arrival.copier->properties().family = family;
  arrival.copier->properties().MarkIngested(sequence);
  SIFTDB_RETURN_IF_ERROR(arrival.copier->Finish());
  return arrival.table.Open(std::exchange(arrival.copier, nullptr)->size_bytes());
}

absl::Status Admit(Engine& engine, Tree& tree, std::deque<Arrival>& arrivals) {
  if (!tree.is_open()) return tree.ClosedStatus();
  TreeEdit edit{&tree, {}};
  Sequence sequence = engine.timeline()->visible();
  for (Arrival& arrival : arrivals) {
    sequence = sequence + 1;
    SIFTDB_ASSIGN_OR_RETURN(TableRef table, Number(arrival, tree.id(), sequence));
    edit.tables.added.insert(edit.tables.added.begin(), std::move(table));
  }
  edit.ingested_sequence = sequence;
  return engine.gate().ShutOnError(engine.installer().Install({&edit, 1}));
}

}  // namespace

absl::Status Ingest(Engine& engine, Tree& tree, std::span<const std::filesystem::path> paths,
                    const IngestOptions& options) {
  if (paths.size() > kMaxIngestFiles) {
    return absl::InvalidArgumentError(absl::StrCat(
        "an ingest of ", paths.size(), " files is over the limit of ", kMaxIngestFiles));
  }
  return engine.scheduler().RunErrand([&] {
    if (!tree.is_open()) return tree.ClosedStatus();
    if (paths.empty()) return absl::OkStatus();
    std::deque<Arrival> arrivals;
    for (const std::filesystem::path& path : paths)
      SIFTDB_RETURN_IF_ERROR(BringIn(engine, path, options, arrivals.emplace_back(engine.site())));
    // Level 0 must stay in the order of its writes, so whatever is in memory goes first.
    absl::Status outcome =
        engine.pipeline().RunFlushed(tree, [&] { return Admit(engine, tree, arrivals); });
    engine.scheduler().StartDueJobs();
    return outcome;
  });
}

}  // namespace siftdb::internal
