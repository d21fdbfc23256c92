// kvtool family create, list, set and drop.

#include <chrono>
#include <optional>

#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"
#include "tools/text/escape.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

std::vector<std::pair<std::string, Compression>> CompressionNames() {
  return {
      {"none", Compression::kNone}, {"snappy", Compression::kSnappy}, {"zstd", Compression::kZstd}};
}

class FamilyChange : public Command {
 protected:
  std::vector<Operand> Operands() { return {database_.Describe(), {"NAME", "The family", &name_}}; }

  std::vector<Option> SettingOptions() {
    return {ChoiceOption("--compression", "C", "For the tables of every level", CompressionNames(),
                         &compression_),
            ValueOption("--ttl", "TIME", "How long later writes live, as 90s, 7d or forever",
                        ParseTimeToLive, &time_to_live_)};
  }

  FamilyOptions Changed(FamilyOptions options) const {
    if (compression_) options.last_level_compression = {};
    if (compression_) options.compression = *compression_;
    if (time_to_live_) options.time_to_live = *time_to_live_;
    return options;
  }

  DatabaseOperand database_;
  std::string name_;
  std::optional<Compression> compression_;
  std::optional<std::chrono::milliseconds> time_to_live_;
};

class FamilyCreateCommand final : public FamilyChange {
 public:
  Usage Describe() override {
    return {"family create", "Add a column family", Operands(),
            "Creates the database if there is none. Unless told otherwise, the family uses\n"
            "snappy and keeps its keys for ever.\n\n"
            "Example:\n  kvtool family create shop baskets --ttl 7d",
            SettingOptions()};
  }

  absl::Status Run(Output& /*out*/) override {
    // `CreateFamily` would refuse these too, but only after the database had been created.
    if (const absl::Status valid = ParseFamilyName(name_).status(); !valid.ok())
      return absl::InvalidArgumentError(absl::StrCat("a family has ", valid.message()));
    const absl::Status taken = absl::FailedPreconditionError(absl::StrCat(
        "there is already a family ", Excerpt(name_), "; kvtool family set changes its settings"));
    if (name_ == kDefaultFamily) return taken;
    return database_.Change(DatabaseOperand::IfMissing::kCreate, [&](DB& db, Family& /*default*/) {
      const absl::Status created = db.CreateFamily(name_, Changed({})).status();
      return absl::IsAlreadyExists(created) ? taken : created;
    });
  }
};

class FamilySetCommand final : public FamilyChange {
 public:
  Usage Describe() override {
    return {"family set", "Change a column family's settings", Operands(),
            "Settings that are not named stay. Stored keys keep their deadlines, and tables\n"
            "their compression until they are compacted.\n\n"
            "Example:\n  kvtool family set shop default --compression zstd",
            SettingOptions()};
  }

  absl::Status Run(Output& /*out*/) override {
    if (!compression_ && !time_to_live_)
      return absl::InvalidArgumentError("give --compression, --ttl or both");
    return database_.Change(
        DatabaseOperand::IfMissing::kFail, [&](DB& db, Family& /*default*/) -> absl::Status {
          SIFTDB_ASSIGN_OR_RETURN(const Family family, database_.FindFamily(db, name_));
          SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions stored, family.GetFamilyOptions());
          return db.OpenFamily(name_, Changed(stored)).status();
        });
  }
};

class FamilyDropCommand final : public FamilyChange {
 public:
  Usage Describe() override {
    return {"family drop", "Remove a column family and all its keys", Operands(),
            "Example:\n  kvtool family drop shop baskets"};
  }

  absl::Status Run(Output& /*out*/) override {
    return database_.Change(DatabaseOperand::IfMissing::kFail, [&](DB& db, Family& /*default*/) {
      SIFTDB_RETURN_IF_ERROR(database_.FindFamily(db, name_).status());
      return db.DropFamily(name_);
    });
  }
};

class FamilyListCommand final : public Command {
 public:
  Usage Describe() override {
    return {"family list",
            "Show the column families and their settings",
            {database_.Describe()},
            "Example:\n  kvtool family list shop",
            {JsonFlag(&spelling_)}};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, database_.OpenReadOnly());
    std::vector<std::vector<Report::Field>> rows;
    for (const std::string& name : open.db->ListFamilies()) {
      SIFTDB_ASSIGN_OR_RETURN(const Family family, open.db->OpenFamily(name));
      SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions options, family.GetFamilyOptions());
      SIFTDB_ASSIGN_OR_RETURN(const RangeSize size, family.ApproximateSize());
      rows.push_back({{"name", Cell::Text(name)},
                      {"bytes", Cell::Bytes(size.bytes)},
                      {"compression", Cell::Choice(CompressionNames(), options.compression)},
                      {"time_to_live_ms", Cell::TimeToLive(options.time_to_live)}});
    }
    Report report;
    report.AddTable("families", std::move(rows));
    report.Print(spelling_, out);
    return absl::OkStatus();
  }

 private:
  DatabaseOperand database_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewFamilyCreateCommand() {
  return std::make_unique<FamilyCreateCommand>();
}
std::unique_ptr<Command> NewFamilySetCommand() { return std::make_unique<FamilySetCommand>(); }
std::unique_ptr<Command> NewFamilyDropCommand() { return std::make_unique<FamilyDropCommand>(); }
std::unique_ptr<Command> NewFamilyListCommand() { return std::make_unique<FamilyListCommand>(); }

}  // namespace siftdb::tools
