#include "tools/import/copy.h"

#include <cstdio>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "siftdb/db.h"
#include "tools/import/child_process.h"
#include "tools/import/source_reader.h"
#include "tools/io/files/stop_signals.h"
#include "tools/io/files/whole_file.h"
#include "tools/io/text/escape.h"
#include "tools/load/table_series.h"
#include "tools/report/progress.h"

namespace siftdb::tools {
namespace {

namespace fs = std::filesystem;

absl::Status CopyFamilies(SourceReader& reader, DB& db, const fs::path& scratch) {
  SIFTDB_ASSIGN_OR_RETURN(const auto families, reader.Open());
  const std::string past_all_keys(64, '\xff');
  uint64_t total_bytes = 0;
  for (const auto& family : families) total_bytes += reader.BytesBefore(family, past_all_keys);
  Progress progress("importing", Progress::Unit::kBytes, total_bytes);

  uint64_t done_bytes = 0;
  for (const SourceReader::Family& from : families) {
    uint64_t unshown_bytes = 0;
    const absl::Status copied = [&] {
      SIFTDB_ASSIGN_OR_RETURN(Family to, from.name == kDefaultFamily ? db.OpenFamily(from.name)
                                                                     : db.CreateFamily(from.name));
      // Each table is ingested at once, so nothing is logged or sorted. A copy, unlike a link, says
      // which family it is of, which a repair may need.
      TableSeries tables(scratch, {}, 0, [&](const fs::path& table) {
        SIFTDB_RETURN_IF_ERROR(to.Ingest({table}));
        return std::remove(table.c_str()) == 0 ? absl::OkStatus()
                                               : admin::SystemError(errno, "remove", table);
      });
      SIFTDB_RETURN_IF_ERROR(reader.Scan(from, [&](std::string_view key, std::string_view value) {
        unshown_bytes += key.size() + value.size();
        if (unshown_bytes > 4 << 20) {
          unshown_bytes = 0;
          progress.Set(done_bytes + reader.BytesBefore(from, key));
        }
        const absl::Status put = tables.Put(key, value);
        return absl::IsInvalidArgument(put) ? About("key " + Excerpt(key), put) : put;
      }));
      return tables.Finish();
    }();
    if (!copied.ok()) return About("family " + Excerpt(from.name), copied);
    done_bytes += reader.BytesBefore(from, past_all_keys);
  }
  return absl::OkStatus();
}

absl::Status CopyDatabase(const Source& source, const fs::path& target, const fs::path& scratch,
                          const std::optional<std::string>& library_file) {
  SIFTDB_ASSIGN_OR_RETURN(EngineLibrary library,
                          EngineLibrary::Load(source.engine(), library_file));
  SIFTDB_RETURN_IF_ERROR(source.MirrorInto(scratch));
  SourceReader reader(source, scratch, std::move(library));
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(target));
  SIFTDB_RETURN_IF_ERROR(CopyFamilies(reader, *db, scratch));
  SIFTDB_RETURN_IF_ERROR(db->WaitForCompactions());
  return db->Close();
}

}  // namespace

absl::Status Import(const fs::path& source, const fs::path& target,
                    const std::optional<std::string>& library) {
  SIFTDB_ASSIGN_OR_RETURN(const Source examined, Source::Examine(source));
  if (IsWithin(target, source)) {
    return absl::InvalidArgumentError(
        absl::StrCat("an import never changes ", source.native(), "; name a path outside it"));
  }
  StopSignals::Defer();
  return admin::CreateWholeDirectory(target, [&](const fs::path& fresh) {
    const fs::path scratch = fresh / "import.siftdb-tmp";
    const auto copy = [&] { return CopyDatabase(examined, fresh, scratch, library); };
    return WithScratchDirectory(scratch, [&] { return RunInChild(copy); });
  });
}

}  // namespace siftdb::tools
