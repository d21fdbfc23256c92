#include <filesystem>
#include <system_error>
#include <thread>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/files/recognise.h"
#include "tools/io/files/stop_signals.h"
#include "tools/io/files/whole_file.h"
#include "tools/io/text/escape.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/layout_options.h"
#include "tools/kvtool/options.h"
#include "tools/load/pending_load.h"
#include "tools/report/progress.h"
#include "tools/report/report.h"

namespace siftdb::tools {
namespace {

// In the database's directory. One name does, since the database's lock is held.
constexpr char kScratchName[] = "load.siftdb-tmp";

// Spills need a directory before the database has one.
std::filesystem::path NearestDirectory(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path nearest = std::filesystem::absolute(path, error);
  while (nearest.has_relative_path() && !std::filesystem::is_directory(nearest, error))
    nearest = nearest.parent_path();
  return nearest;
}

// Lets the new tables sink to their level, or the next writer would have to wait for that. Returns
// early on a signal or an error, neither of which undoes the load.
void SettleLoad(DB& db) {
  const Progress progress = Progress::OfReading("compacting", 0);
  for (; !StopSignals::Arrived(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    const Stats stats = db.GetStats();
    if (stats.compaction_debt_bytes == 0 || !stats.write_error.ok()) return;
  }
}

class LoadCommand {
 public:
  absl::Status Run(Parser parse, Output& out) {
    SIFTDB_RETURN_IF_ERROR(
        parse({"load",
               "Store the keys and values of a file",
               {database_.Describe(), {"FILE", "The file; - for standard input", &path_}},
               "Creates the database if there is none, and the families that a dump declares.\n"
               "The first row is data unless it is key,value or --key names a column in it. Of\n"
               "rows with one key, the last wins.\n\n"
               "Examples:\n  kvtool load fruit fruit.csv\n"
               "  kvtool load people people.csv --key email\n"
               "  ldb --db=rocks dump --hex | kvtool load fruit - --format ldb",
               layout_.ForRecordsAfter(
                   {Flag("--new", "Refuse a database that exists", &only_new_),
                    ValueOption("--memory", "BYTES",
                                "To sort in, by default 256MiB; the rest waits on disk", ParseBytes,
                                &memory_bytes_),
                    database_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)})}));

    SIFTDB_ASSIGN_OR_RETURN(Options options, CheckDatabase());
    options.memory_budget = std::make_shared<MemoryBudget>(memory_bytes_);
    PendingLoad load(memory_bytes_, NearestDirectory(database_.path()));
    SIFTDB_RETURN_IF_ERROR(ReadInto(load, options.create_if_missing, out));

    // Until here nothing has a name on disk, so a signal may just end the program.
    StopSignals::Defer();
    const std::filesystem::path path = database_.path();
    const auto store = [&](const std::filesystem::path& at) { return Store(load, at, options); };
    if (std::error_code error; !std::filesystem::exists(path, error)) {
      SIFTDB_RETURN_IF_ERROR(admin::CreateWholeDirectory(path, store));
    } else if (load.is_one_step() && !options.create_if_missing) {
      SIFTDB_RETURN_IF_ERROR(store(path));
    } else {
      SIFTDB_RETURN_IF_ERROR(admin::ChangeWholeDatabase(path / kScratchName, options, store));
    }

    Report report;
    report.AddSection("", {{"rows", Cell::Count(load.rows())},
                           {"keys", Cell::Count(keys_)},
                           {"bytes", Cell::Bytes(load.bytes())}});
    report.Print(spelling_, out);
    return absl::OkStatus();
  }

 private:
  // All that can be objected to before a long input is read.
  absl::StatusOr<Options> CheckDatabase() const {
    if (memory_bytes_ < kMinMemoryBudgetBytes)
      return absl::InvalidArgumentError("--memory must be at least 4MiB");
    SIFTDB_ASSIGN_OR_RETURN(Options options,
                            database_.StoredOptions(DatabaseOperand::IfMissing::kCreate));
    if (options.create_if_missing) return options;
    if (only_new_) {
      return absl::AlreadyExistsError(
          absl::StrCat("--new was given, but there is already a database at ", database_.path()));
    }
    SIFTDB_RETURN_IF_ERROR(admin::CheckUnlocked(database_.path()));
    if (database_.names_family()) SIFTDB_RETURN_IF_ERROR(database_.OpenReadOnly().status());
    return options;
  }

  absl::Status ReadInto(PendingLoad& load, bool makes_database, Output& out) const {
    SIFTDB_RETURN_IF_ERROR(RefuseOtherStores(path_));
    SIFTDB_ASSIGN_OR_RETURN(Input input, Input::Open(path_));
    SIFTDB_ASSIGN_OR_RETURN(const RecordLayout layout,
                            layout_.OfRecords(path_, input, spelling_.hex));
    Progress progress("reading", Progress::Unit::kBytes, input.size_bytes());
    const std::string usual_family = database_.family();
    const auto check_family = [&](std::string_view name) {
      if (!database_.names_family() || name == usual_family) return absl::OkStatus();
      return input.Error(absl::StrCat("this is of the family ", Excerpt(name),
                                      "; leave out --family, or dump one family alone"));
    };
    const auto add = [&](Record record) {
      progress.Set(input.bytes_read());
      if (record.family.empty()) record.family = usual_family;
      SIFTDB_RETURN_IF_ERROR(check_family(record.family));
      return load.Add(record);
    };
    const auto declare = [&](const FamilyDeclaration& family) {
      load.Declare(family);
      return check_family(family.name);
    };
    SIFTDB_RETURN_IF_ERROR(ReadRecords(input, layout, {add, declare}, out));
    // Of these formats, even a dump of nothing has a header.
    const bool has_header = layout.format == Format::kCsv || layout.format == Format::kTsv;
    if (makes_database && has_header && !input.size_bytes() && input.bytes_read() == 0)
      return input.Error("there is nothing, so the command before may have failed", 1);
    return absl::OkStatus();
  }

  // A family that is there keeps its settings, unless it is the default one of a new database.
  absl::StatusOr<Family> OpenTarget(DB& db, const PendingLoad::Target& target,
                                    bool is_new_database) const {
    if (!target.time_to_live) return database_.FindFamily(db, target.name);
    absl::StatusOr<Family> family = db.OpenFamily(target.name);
    if (family.ok() && !is_new_database) return family;
    return db.OpenOrCreateFamily(target.name, {.time_to_live = *target.time_to_live});
  }

  absl::Status Store(PendingLoad& load, const std::filesystem::path& path, const Options& options) {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(path, options));
    std::vector<Family> families;
    for (const PendingLoad::Target& target : load.targets()) {
      SIFTDB_ASSIGN_OR_RETURN(const Family family,
                              OpenTarget(*db, target, options.create_if_missing));
      families.push_back(family);
    }
    SIFTDB_RETURN_IF_ERROR(WithScratchDirectory(path / kScratchName, [&] {
      SIFTDB_ASSIGN_OR_RETURN(keys_, load.Commit(*db, families, path / kScratchName));
      return absl::OkStatus();
    }));
    SettleLoad(*db);
    return absl::OkStatus();  // it is durable, whatever becomes of closing
  }

  DatabaseOperand database_;
  std::string path_;
  LayoutOptions layout_;
  bool only_new_ = false;
  uint64_t memory_bytes_ = uint64_t{256} << 20;
  Spelling spelling_;
  uint64_t keys_ = 0;
};

}  // namespace

absl::Status RunLoad(Parser parse, Output& out) { return LoadCommand().Run(parse, out); }

}  // namespace siftdb::tools
