// kvtool family create, list, set and drop.

#include <chrono>
#include <optional>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/inspect/database_report.h"
#include "tools/io/text/escape.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"

namespace siftdb::tools {
namespace {

std::vector<Option> FamilyFlags(FamilyOptions* options) {
  return {ChoiceOption("--compression", "C", "For the tables of every level", CompressionNames(),
                       &options->compression),
          ValueOption("--ttl", "TIME", "How long later writes live, as 90s, 7d or forever",
                      ParseTimeToLive, &options->time_to_live),
          ValueOption("--large-values", "SIZE", "From which size values go to value files",
                      ParseBytes, &options->large_value_size)};
}

}  // namespace

absl::Status RunFamilyCreate(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::string name;
  FamilyOptions options;
  SIFTDB_RETURN_IF_ERROR(
      parse({"family create",
             "Add a column family",
             {database.Describe(), {"NAME", "The family", &name}},
             "Creates the database if there is none. Unless told otherwise, the family uses\n"
             "snappy and keeps its keys for ever.\n\n"
             "Example:\n  kvtool family create shop baskets --ttl 7d",
             FamilyFlags(&options)}));

  // `CreateFamily` would refuse these too, but only after the database had been created.
  if (const absl::Status valid = ParseFamilyName(name).status(); !valid.ok())
    return absl::InvalidArgumentError(absl::StrCat("a family has ", valid.message()));
  if (options.large_value_size < kMinLargeValueBytes)
    return absl::InvalidArgumentError(
        absl::StrCat("--large-values is at least ", kMinLargeValueBytes));
  absl::Status taken = absl::FailedPreconditionError(absl::StrCat(
      "there is already a family ", Excerpt(name), "; kvtool family set changes its settings"));
  if (name == kDefaultFamily) return taken;
  return database.Change(DatabaseOperand::IfMissing::kCreate, [&](DB& db) {
    const absl::Status created = db.CreateFamily(name, options).status();
    return absl::IsAlreadyExists(created) ? taken : created;
  });
}

absl::Status RunFamilySet(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::string name;
  FamilyOptions options;
  SIFTDB_RETURN_IF_ERROR(
      parse({"family set",
             "Change a column family's settings",
             {database.Describe(), {"NAME", "The family", &name}},
             "Settings that are not named stay. Stored keys keep their deadlines, and tables\n"
             "their compression until they are compacted.\n\n"
             "Example:\n  kvtool family set shop default --compression zstd",
             FamilyFlags(&options)}));

  if (!options.compression.given() && !options.time_to_live.given() &&
      !options.large_value_size.given())
    return absl::InvalidArgumentError("give --compression, --ttl or --large-values");
  if (options.compression.given()) options.last_level_compression = std::nullopt;
  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& db) {
    SIFTDB_RETURN_IF_ERROR(database.FindFamily(db, name).status());
    return db.OpenFamily(name, options).status();
  });
}

absl::Status RunFamilyDrop(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::string name;
  SIFTDB_RETURN_IF_ERROR(parse({"family drop",
                                "Remove a column family and all its keys",
                                {database.Describe(), {"NAME", "The family", &name}},
                                "Example:\n  kvtool family drop shop baskets"}));

  return database.Change(DatabaseOperand::IfMissing::kFail, [&](DB& db) {
    const absl::Status found = database.FindFamily(db, name).status();
    return found.ok() || absl::IsDataLoss(found) ? db.DropFamily(name) : found;
  });
}

absl::Status RunFamilyList(Parser parse, Output& out) {
  DatabaseOperand database;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(parse({"family list",
                                "Show the column families and their settings",
                                {database.Describe()},
                                "Example:\n  kvtool family list shop",
                                {JsonFlag(&spelling)}}));

  SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, database.OpenReadOnly());
  std::vector<Report::Row> rows;
  for (const std::string& name : open.db->ListFamilies()) {
    SIFTDB_ASSIGN_OR_RETURN(const Family family, open.db->OpenFamily(name));
    SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions options, family.GetFamilyOptions());
    SIFTDB_ASSIGN_OR_RETURN(const RangeSize size, family.ApproximateSize());
    rows.push_back({{"name", Cell::Text(name)},
                    {"bytes", Cell::Bytes(size.bytes)},
                    {"compression", Cell::Choice(CompressionNames(), options.compression.get())},
                    {"time_to_live_ms", Cell::TimeToLive(options.time_to_live)}});
  }
  Report report;
  report.AddTable("families", std::move(rows));
  report.Print(spelling, out);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
