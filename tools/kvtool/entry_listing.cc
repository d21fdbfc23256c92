#include "tools/kvtool/entry_listing.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/salvage/log_scan.h"
#include "tools/salvage/salvaged_table.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using internal::Entry;

Listing::Word KindOf(const Entry& entry) {
  if (entry.is_value()) return {"put"};
  if (entry.is_operand()) return {"merge"};
  return {entry.kind == internal::EntryKind::kDeletion ? "delete" : "delete-range"};
}

Listing::Item DeadlineOf(const Entry& entry) {
  Listing::Item item = {"expires_at_ms", {}};
  if (entry.expires()) item.value = internal::StoredTime(entry.deadline());
  return item;
}

absl::Status ComplainOf(const std::string& path, const std::vector<Damage>& losses, Output& out) {
  if (losses.empty()) return absl::OkStatus();
  for (const Damage& loss : losses)
    out.Complain(absl::StrCat(path, ", offset ", loss.offset.value_or(0), ": ", loss.problem));
  return absl::DataLossError(path + " is damaged, and only what could be read was printed");
}

}  // namespace

absl::Status ListTableEntries(const std::string& path, Spelling spelling, Output& out) {
  const StoredTable stored{StoredFile::At(path)};
  SIFTDB_ASSIGN_OR_RETURN(const auto table, SalvagedTable::Open(stored));
  {
    Listing listing(spelling, out);
    for (std::vector<Entry> entries; table->Next(); entries.clear()) {
      table->AppendEntries(entries);
      for (const Entry& entry : entries) {
        SIFTDB_RETURN_IF_ERROR(listing.Add({{"key", table->key()},
                                            {"sequence", internal::Raw(entry.sequence)},
                                            {"kind", KindOf(entry)},
                                            {"value", entry.payload()},
                                            DeadlineOf(entry)}));
      }
    }
  }
  return ComplainOf(path, table->losses(), out);
}

absl::Status ListLogEntries(const std::string& path, Spelling spelling, Output& out) {
  const StoredLog stored{StoredFile::At(path)};
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<LogScan> scans, ScanLogs({&stored, 1}));
  {
    Listing listing(spelling, out);
    scans.front().ForEachChange([&](const internal::Change& change, internal::Sequence sequence) {
      const Entry entry{sequence, change.kind, change.value};
      listing
          .Add({{"key", change.key},
                {"sequence", internal::Raw(sequence)},
                {"kind", KindOf(entry)},
                {"value", entry.payload()},
                DeadlineOf(entry),
                {"family_id", uint64_t{internal::Raw(change.family)}}})
          .IgnoreError();  // `out` keeps it
    });
  }
  std::vector<Damage> losses;
  for (const LogGap& gap : scans.front().gaps) {
    if (gap.was_synced) {
      losses.push_back(gap.damage);
    } else {
      out.Complain(absl::StrCat("warning: ", path, ", offset ", gap.damage.offset.value_or(0), ": ",
                                gap.damage.problem, "; nothing says that they had been synced"));
    }
  }
  return ComplainOf(path, losses, out);
}

}  // namespace siftdb::tools
