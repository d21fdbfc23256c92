#include "tools/inspect/damage_report.h"

#include <span>

#include "absl/strings/str_cat.h"
#include "tools/report/listing.h"

namespace siftdb::tools {
namespace {

absl::StatusOr<admin::Unlisted> ListReadable(const std::string& path, admin::FileType type,
                                             Spelling spelling, Output& out) {
  Listing listing(spelling, out);
  return admin::ListEntries(path, type, [&](const admin::ListedEntry& entry) {
    Listing::Item deadline = {"expires_at_ms", {}};
    if (entry.deadline)
      deadline.value = static_cast<uint64_t>(entry.deadline->time_since_epoch().count());
    const Listing::Item row[] = {{"key", entry.key},
                                 {"sequence", entry.sequence},
                                 {"kind", Listing::Word{entry.kind}},
                                 {"value", entry.value},
                                 deadline,
                                 {"family_id", uint64_t{entry.family_id.value_or(0)}}};
    return listing.AddRow(std::span(row).first(std::size(row) - (entry.family_id ? 0 : 1)));
  });
}

}  // namespace

Report::Row DescribeDamage(const admin::Damage& damage, Spelling spelling) {
  return {{"file", Cell::Text(damage.file)},
          {"offset", damage.offset ? Cell::Ordinal(*damage.offset) : Cell()},
          {"family", damage.family ? Cell::Text(*damage.family) : Cell()},
          {"after_key", Cell::Key(damage.after_key, spelling)},
          {"first_key", Cell::Key(damage.first_key, spelling)},
          {"last_key", Cell::Key(damage.last_key, spelling)},
          {"before_key", Cell::Key(damage.before_key, spelling)},
          {"problem", Cell::Text(damage.problem, Tint::kBad)}};
}

absl::Status PrintEntries(const std::string& path, admin::FileType type, Spelling spelling,
                          Output& out) {
  SIFTDB_ASSIGN_OR_RETURN(const admin::Unlisted unlisted, ListReadable(path, type, spelling, out));
  const auto spell = [&](const admin::Damage& damage) {
    return absl::StrCat(path, ", offset ", damage.offset.value_or(0), ": ", damage.problem);
  };
  for (const admin::Damage& gap : unlisted.unsynced)
    out.Complain("warning: " + spell(gap) + "; nothing says that they had been synced");
  for (const admin::Damage& damage : unlisted.damage) out.Complain(spell(damage));
  if (unlisted.damage.empty()) return absl::OkStatus();
  return absl::DataLossError(path + " is damaged, and only what could be read was printed");
}

}  // namespace siftdb::tools
