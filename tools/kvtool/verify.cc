#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/inspect/damage_report.h"
#include "tools/io/files/recognise.h"
#include "tools/io/files/whole_file.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/options.h"
#include "tools/report/progress.h"
#include "tools/report/report.h"

namespace siftdb::tools {

absl::Status RunVerify(Parser parse, Output& out) {
  std::string path;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"verify",
             "Check a database, or a file of its data, for damage",
             {{"PATH", "A database, a table, a value file or a log", &path}},
             "Checks every checksum, the order of the keys, and every key against the index\n"
             "and the filter. Lists each damaged block with the keys that it may have held,\n"
             "and exits with 1 if there is one.\n\n"
             "Example:\n  kvtool verify fruit",
             {HexFlag(&spelling), JsonFlag(&spelling)}}));

  SIFTDB_ASSIGN_OR_RETURN(const auto type, Recognise(path));
  const auto verify = [&] {
    const Progress progress = Progress::OfReading("verifying", BytesAt(path));
    return type ? admin::VerifyFile(path, *type) : admin::VerifyDatabase(path);
  };
  SIFTDB_ASSIGN_OR_RETURN(const admin::Findings findings, verify());
  const bool is_sound = findings.damage.empty();
  Report report;
  report.AddTable("damage", findings.damage,
                  [&](const auto& one) { return DescribeDamage(one, spelling); });
  report.AddSection("", {{"tables", Cell::Count(findings.tables)},
                         {"data_blocks", Cell::Count(findings.data_blocks)},
                         {"keys_in_tables", Cell::Count(findings.table_keys)},
                         {"value_files", Cell::Count(findings.value_files)},
                         {"large_values", Cell::Count(findings.large_values)},
                         {"logs", Cell::Count(findings.logs)},
                         {"log_records", Cell::Count(findings.log_records)},
                         {"result", is_sound ? Cell::Text("ok", Tint::kGood)
                                             : Cell::Text("damaged", Tint::kBad)}});
  report.Print(spelling, out);
  if (is_sound) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat(path, " is damaged in ", findings.damage.size(),
                   findings.damage.size() == 1 ? " place" : " places",
                   "; kvtool repair DB --out DIR saves the rest of a database"));
}

}  // namespace siftdb::tools
