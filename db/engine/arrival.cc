#include "db/engine/arrival.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "db/files/output_path.h"
#include "db/files/standalone_table.h"
#include "db/files/value_mover.h"
#include "db/format/settings.h"
#include "table/read/table_iterator.h"
#include "table/read/verify.h"
#include "util/base/status.h"
#include "util/sync/beside.h"

namespace siftdb::internal {

absl::Status Arrival::BringIn(const std::filesystem::path& path, const FamilyOptions& family,
                              bool may_link) {
  SIFTDB_ASSIGN_OR_RETURN(const std::shared_ptr<const Table> source,
                          OpenStandaloneTable(engine_.file_system(), path));
  check_ = RunBeside(engine_.executor(), [this, source] {
    return FirstFault(*source, [&] { return engine_.error().status(); });
  });
  if (may_link) {
    SIFTDB_ASSIGN_OR_RETURN(const bool linked, Link(*source));
    if (linked) return absl::OkStatus();
  }
  if (!source->properties().HasValuesOf(family.large_value_size)) return Copy(*source);
  SIFTDB_RETURN_IF_ERROR(AwaitCheck());
  return Separate(*source, family);
}

absl::StatusOr<bool> Arrival::Link(const Table& source) {
  SIFTDB_ASSIGN_OR_RETURN(const OutputPath path,
                          OutputPath::Open(engine_.file_system(), source.file().path()));
  linked_bytes_ = source.file().size_bytes();
  return table_.Link(*path.parent, path.name, source.file().footer().id);
}

absl::Status Arrival::Copy(const Table& source) {
  SIFTDB_ASSIGN_OR_RETURN(auto file, table_.Create());
  copier_ = std::make_unique<TableCopier>(std::move(file), table_.id());
  return copier_->Copy(source, [&] { return engine_.error().status(); });
}

absl::Status Arrival::Separate(const Table& source, const FamilyOptions& family) {
  SIFTDB_ASSIGN_OR_RETURN(auto file, table_.Create());
  builder_ = std::make_unique<TableBuilder>(
      std::move(file), table_.id(),
      TableSettings{.filter = FilterSpecFor(family.filter, kLastLevel),
                    .codec = CodecFor(family, kLastLevel)});
  ValueMover values(engine_.tables(), family);
  TableIterator rows({});
  for (rows.Seek(source, ""); rows.valid(); rows.Next()) {
    SIFTDB_RETURN_IF_ERROR(engine_.error().status());
    std::span<const Entry> only(&rows.row().newest, 1);
    SIFTDB_RETURN_IF_ERROR(values.Move(rows.key(), only));
    SIFTDB_RETURN_IF_ERROR(builder_->Add(rows.key(), only.front()));
  }
  SIFTDB_RETURN_IF_ERROR(rows.status());
  SIFTDB_ASSIGN_OR_RETURN(value_files_, values.Finish());
  return absl::OkStatus();
}

absl::Status Arrival::Finish(Sequence sequence, IngestEdit& edit) {
  uint64_t size_bytes = linked_bytes_;
  const auto finish = [&](auto& output) {
    if (output == nullptr) return absl::OkStatus();
    output->properties().family = edit.family->id();
    output->properties().MarkIngested(sequence, edit.deadline);
    SIFTDB_RETURN_IF_ERROR(output->Finish());
    size_bytes = std::exchange(output, nullptr)->size_bytes();
    return absl::OkStatus();
  };
  SIFTDB_RETURN_IF_ERROR(finish(copier_));
  SIFTDB_RETURN_IF_ERROR(finish(builder_));
  SIFTDB_ASSIGN_OR_RETURN(edit.tables.emplace_back(), table_.Open(size_bytes));
  std::ranges::move(value_files_, std::back_inserter(edit.value_files));
  return absl::OkStatus();
}

}  // namespace siftdb::internal
