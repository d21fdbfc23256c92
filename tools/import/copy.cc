#include "tools/import/copy.h"

#include <sys/resource.h>

#include <cstdlib>
#include <future>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "siftdb/db.h"
#include "tools/files/scratch_directory.h"
#include "tools/files/stop_signals.h"
#include "tools/files/whole_file.h"
#include "tools/import/child_process.h"
#include "tools/import/source_reader.h"
#include "tools/report/progress.h"
#include "tools/text/escape.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

namespace fs = std::filesystem;

// Takes rising keys into a family, a table at a time, so that nothing is logged or sorted. Another
// thread syncs and ingests each table while the next is being filled.
class FamilyFiller {
 public:
  FamilyFiller(Family family, fs::path scratch)
      : family_(std::move(family)), scratch_(std::move(scratch)) {}

  absl::Status Put(std::string_view key, std::string_view value) {
    if (!writer_) {
      table_ = scratch_ / absl::StrCat("table-", ++tables_);
      SIFTDB_ASSIGN_OR_RETURN(writer_, TableWriter::Create(table_));
    }
    if (const absl::Status put = writer_->Put(key, value); !put.ok())
      return absl::IsInvalidArgument(put) ? About("key " + Excerpt(key), put) : put;
    if (writer_->size_bytes() < table_bytes_) return absl::OkStatus();
    SIFTDB_RETURN_IF_ERROR(AwaitIngest());
    ingest_ = std::async(std::launch::async, &FamilyFiller::Ingest, this,
                         *std::exchange(writer_, {}), table_);
    return absl::OkStatus();
  }

  absl::Status Finish() {
    SIFTDB_RETURN_IF_ERROR(AwaitIngest());
    return writer_ ? Ingest(*std::exchange(writer_, {}), table_) : absl::OkStatus();
  }

 private:
  absl::Status AwaitIngest() { return ingest_.valid() ? ingest_.get() : absl::OkStatus(); }

  absl::Status Ingest(TableWriter writer, const fs::path& table) {
    SIFTDB_RETURN_IF_ERROR(writer.Finish());
    // A copy, unlike a link, says which family it is of, which a repair may need.
    SIFTDB_RETURN_IF_ERROR(family_.Ingest({table}));
    std::error_code error;
    fs::remove(table, error);
    return error ? internal::SystemError(error.value(), "remove", table) : absl::OkStatus();
  }

  Family family_;
  const fs::path scratch_;
  const uint64_t table_bytes_ = FamilyOptions().write_buffer_size / 2;  // like the family's own
  int tables_ = 0;
  fs::path table_;
  std::optional<TableWriter> writer_;
  std::future<absl::Status> ingest_;  // last, so that destruction waits for it first
};

// Gives each family's count of keys, a space and its name, with a NUL after that.
absl::StatusOr<std::string> CopyFamilies(SourceReader& reader, DB& db, const fs::path& scratch) {
  SIFTDB_ASSIGN_OR_RETURN(const auto families, reader.Open());
  const std::string past_all_keys(64, '\xff');
  uint64_t total_bytes = 0;
  for (const auto& family : families) total_bytes += reader.BytesBefore(family, past_all_keys);
  Progress progress("importing", Progress::Unit::kBytes, total_bytes);

  std::string summary;
  uint64_t done_bytes = 0;
  for (const SourceReader::Family& from : families) {
    uint64_t keys = 0;
    uint64_t unshown_bytes = 0;
    const absl::Status copied = [&] {
      SIFTDB_ASSIGN_OR_RETURN(const Family to, from.name == kDefaultFamily
                                                   ? db.OpenFamily(from.name)
                                                   : db.CreateFamily(from.name));
      FamilyFiller filler(to, scratch);
      SIFTDB_RETURN_IF_ERROR(reader.Scan(from, [&](std::string_view key, std::string_view value) {
        ++keys;
        unshown_bytes += key.size() + value.size();
        if (unshown_bytes > 4 << 20) {
          unshown_bytes = 0;
          progress.Set(done_bytes + reader.BytesBefore(from, key));
        }
        return filler.Put(key, value);
      }));
      return filler.Finish();
    }();
    if (!copied.ok()) return About("family " + Excerpt(from.name), copied);
    done_bytes += reader.BytesBefore(from, past_all_keys);
    absl::StrAppend(&summary, keys, " ", from.name, std::string(1, '\0'));
  }
  return summary;
}

absl::StatusOr<std::string> CopyDatabase(const Source& source, const fs::path& target,
                                         const fs::path& scratch,
                                         const std::optional<std::string>& library_file) {
  // An iterator keeps every table of level 0 open, and a bulk load may have left thousands there.
  if (rlimit files = {}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  SIFTDB_ASSIGN_OR_RETURN(EngineLibrary library,
                          EngineLibrary::Load(source.engine(), library_file));
  SIFTDB_RETURN_IF_ERROR(source.MirrorInto(scratch));
  SourceReader reader(source, scratch, std::move(library));
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(target));
  SIFTDB_ASSIGN_OR_RETURN(std::string summary, CopyFamilies(reader, *db, scratch));
  SIFTDB_RETURN_IF_ERROR(db->WaitForCompactions());
  SIFTDB_RETURN_IF_ERROR(db->Close());
  return summary;
}

bool IsWithin(const fs::path& path, const fs::path& directory) {
  std::error_code error;
  const auto real = [&](const fs::path& given) {
    return (fs::weakly_canonical(fs::absolute(given, error), error) / "").native();
  };
  return real(path).starts_with(real(directory));
}

}  // namespace

absl::StatusOr<std::vector<ImportedFamily>> Import(const fs::path& source, const fs::path& target,
                                                   const std::optional<std::string>& library) {
  SIFTDB_ASSIGN_OR_RETURN(const Source examined, Source::Examine(source));
  if (IsWithin(target, source)) {
    return absl::InvalidArgumentError(
        absl::StrCat("an import never changes ", source.native(), "; name a path outside it"));
  }
  StopSignals::Defer();
  SIFTDB_ASSIGN_OR_RETURN(const auto fresh, ScratchDirectory::ToBecome(target));
  SIFTDB_ASSIGN_OR_RETURN(const auto scratch, ScratchDirectory::ToBecome(target));
  SIFTDB_ASSIGN_OR_RETURN(const std::string summary, RunInChild([&] {
                            return CopyDatabase(examined, fresh->path(), scratch->path(), library);
                          }));
  SIFTDB_RETURN_IF_ERROR(fresh->Publish());

  std::vector<ImportedFamily> families;
  for (const absl::string_view line : absl::StrSplit(summary, '\0', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> row = absl::StrSplit(line, absl::MaxSplits(' ', 1));
    families.push_back({row.second, std::strtoull(row.first.c_str(), nullptr, 10)});
  }
  return families;
}

}  // namespace siftdb::tools
