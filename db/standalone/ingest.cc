#include "db/standalone/ingest.h"

#include <deque>
#include <optional>
#include <utility>

#include "db/standalone/standalone_table.h"
#include "table/table_copier.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

struct Arrival {
  explicit Arrival(const TableSite& site) : table(site) {}

  NewTable table;
  std::unique_ptr<TableCopier> copier;
};

absl::Status CopyIn(Engine& engine, const std::filesystem::path& path, Arrival& arrival) {
  SIFTDB_ASSIGN_OR_RETURN(const auto source, OpenStandaloneTable(engine.file_system(), path));
  // Anything that would keep the copy from opening must not be found while writers wait.
  SIFTDB_RETURN_IF_ERROR(source->ReadFilters().status());
  SIFTDB_ASSIGN_OR_RETURN(auto file, arrival.table.Create());
  arrival.copier = std::make_unique<TableCopier>(std::move(file), arrival.table.id());
  return arrival.copier->Copy(*source, [&] { return engine.gate().status(); });
}

absl::Status Admit(Engine& engine, Tree& tree, std::deque<Arrival>& arrivals) {
  if (!tree.is_open()) return tree.ClosedStatus();
  TreeEdit edit{&tree, {}};
  Sequence sequence = engine.timeline()->visible();
  for (Arrival& arrival : arrivals) {
    sequence = sequence + 1;
    TableProperties& properties = arrival.copier->properties();
    properties.family = tree.id();
    properties.role = TableRole::kIngested;
    properties.smallest_sequence = properties.largest_sequence = sequence;
    SIFTDB_RETURN_IF_ERROR(arrival.copier->Finish());
    SIFTDB_ASSIGN_OR_RETURN(
        TableRef table, arrival.table.Open(std::exchange(arrival.copier, nullptr)->size_bytes()));
    edit.tables.added.insert(edit.tables.added.begin(), std::move(table));
  }
  edit.ingested_sequence = sequence;
  return engine.gate().ShutOnError(engine.installer().Install({&edit, 1}));
}

}  // namespace

absl::Status Ingest(Engine& engine, Tree& tree, std::span<const std::filesystem::path> paths) {
  return engine.scheduler().RunErrand([&] {
    if (!tree.is_open()) return tree.ClosedStatus();
    if (paths.empty()) return absl::OkStatus();
    std::deque<Arrival> arrivals;
    for (const std::filesystem::path& path : paths)
      SIFTDB_RETURN_IF_ERROR(CopyIn(engine, path, arrivals.emplace_back(engine.site())));
    // Level 0 must stay in the order of its writes, so whatever is in memory goes first.
    absl::Status outcome =
        engine.pipeline().RunFlushed(tree, [&] { return Admit(engine, tree, arrivals); });
    engine.scheduler().StartDueJobs();
    return outcome;
  });
}

}  // namespace siftdb::internal
