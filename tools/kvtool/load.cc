#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "db/file_names.h"
#include "tools/files/recognise.h"
#include "tools/files/scratch_directory.h"
#include "tools/files/stop_signals.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/layout_options.h"
#include "tools/kvtool/options.h"
#include "tools/load/commit.h"
#include "tools/report/progress.h"
#include "tools/report/report.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

// Spills need a directory before the database has one.
std::filesystem::path NearestDirectory(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path nearest = std::filesystem::absolute(path, error);
  while (nearest.has_relative_path() && !std::filesystem::is_directory(nearest, error))
    nearest = nearest.parent_path();
  return nearest;
}

class LoadCommand final : public Command {
 public:
  Usage Describe() override {
    return {"load",
            "Store the keys and values of a file, all or none",
            {database_.Describe(), {"FILE", "The file; - for standard input", &path_}},
            "Creates the database, and the family, if there is none. The first row is data\n"
            "unless it is key,value or --key names a column in it. Of rows with one key, the\n"
            "last wins.\n\n"
            "Examples:\n  kvtool load fruit fruit.csv\n"
            "  kvtool load people people.csv --key email\n"
            "  ldb --db=rocks dump --hex | kvtool load fruit - --format ldb",
            layout_.ForRecordsAfter(
                {Flag("--new", "Refuse a database that exists", &only_new_),
                 ValueOption("--memory", "BYTES",
                             "To sort in, by default 256MiB; the rest waits on disk", ParseBytes,
                             &memory_bytes_),
                 database_.FamilyOption(), HexFlag(&spelling_), JsonFlag(&spelling_)})};
  }

  absl::Status Run(Output& out) override {
    SIFTDB_ASSIGN_OR_RETURN(Options options, CheckDatabase());
    options.memory_budget = std::make_shared<MemoryBudget>(memory_bytes_);
    Sorter sorter(memory_bytes_, NearestDirectory(database_.path()));
    SIFTDB_RETURN_IF_ERROR(ReadInto(sorter, out));

    // Until here nothing has a name on disk, so a signal may just end the program.
    StopSignals::Defer();
    if (std::error_code error; std::filesystem::exists(database_.path(), error)) {
      SIFTDB_RETURN_IF_ERROR(Store(sorter, database_.path(), options));
    } else {
      SIFTDB_ASSIGN_OR_RETURN(const auto fresh, ScratchDirectory::ToBecome(database_.path()));
      SIFTDB_RETURN_IF_ERROR(Store(sorter, fresh->path(), options));
      SIFTDB_RETURN_IF_ERROR(fresh->Publish());
    }
    Report report;
    report.AddSection("", {{"rows", Cell::Count(tally_.rows)},
                           {"keys", Cell::Count(keys_)},
                           {"bytes", Cell::Bytes(tally_.bytes)}});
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
    options.error_if_exists = only_new_ || options.create_if_missing;
    if (options.create_if_missing) return options;
    if (only_new_) {
      return absl::AlreadyExistsError(
          absl::StrCat("--new was given, but there is already a database at ", database_.path()));
    }
    SIFTDB_ASSIGN_OR_RETURN(const auto directory,
                            internal::PosixFileSystem().OpenDirectory(database_.path()));
    SIFTDB_RETURN_IF_ERROR(directory->Lock(internal::kLockName).status());
    return options;
  }

  absl::Status ReadInto(Sorter& sorter, Output& out) {
    SIFTDB_RETURN_IF_ERROR(RefuseOtherStores(path_));
    SIFTDB_ASSIGN_OR_RETURN(Input input, Input::Open(path_));
    SIFTDB_ASSIGN_OR_RETURN(const RecordLayout layout,
                            layout_.OfRecords(path_, input, spelling_.hex));
    Progress progress("reading", Progress::Unit::kBytes, input.size_bytes());
    SIFTDB_RETURN_IF_ERROR(
        ReadRecords(input, layout, [&](std::string_view key, std::string_view value) {
          ++tally_.rows;
          tally_.bytes += key.size() + value.size();
          progress.Set(input.bytes_read());
          return sorter.Add(key, value);
        }));
    input.PrintWarnings(out);
    return absl::OkStatus();
  }

  absl::Status Store(Sorter& sorter, const std::filesystem::path& path, const Options& options) {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(path, options));
    // One name does, since the database's lock is held.
    SIFTDB_ASSIGN_OR_RETURN(auto scratch, ScratchDirectory::At(path / "load.siftdb-tmp"));
    const bool had_family = std::ranges::count(db->ListFamilies(), database_.family()) > 0;
    const absl::Status stored = [&] {
      SIFTDB_ASSIGN_OR_RETURN(Family family,
                              database_.FindFamily(*db, DatabaseOperand::IfMissing::kCreate));
      SIFTDB_ASSIGN_OR_RETURN(keys_,
                              CommitLoad(sorter, tally_, family, scratch->path(), memory_bytes_));
      return absl::OkStatus();
    }();
    if (stored.ok()) {
      scratch.reset();
      SettleLoad(*db);
      return stored;  // it is durable, whatever becomes of closing
    }
    if (!had_family) db->DropFamily(database_.family()).IgnoreError();
    db->Close().IgnoreError();
    // The scratch directory keeps this from removing a directory that the user made.
    if (options.create_if_missing) DB::Destroy(path).IgnoreError();
    return stored;
  }

  DatabaseOperand database_;
  std::string path_;
  LayoutOptions layout_;
  bool only_new_ = false;
  uint64_t memory_bytes_ = uint64_t{256} << 20;
  Spelling spelling_;
  LoadTally tally_;
  uint64_t keys_ = 0;
};

}  // namespace

std::unique_ptr<Command> NewLoadCommand() { return std::make_unique<LoadCommand>(); }

}  // namespace siftdb::tools
