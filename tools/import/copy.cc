#include "tools/import/copy.h"

#include <future>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/import/child_process.h"
#include "tools/import/source_reader.h"
#include "tools/io/files/stop_signals.h"
#include "tools/io/files/whole_file.h"
#include "tools/report/progress.h"

namespace siftdb::tools {
namespace {

namespace fs = std::filesystem;

absl::Status CopyFamilies(SourceReader& reader, const std::vector<SourceReader::Family>& families,
                          const fs::path& target) {
  const std::string past_all_keys(64, '\xff');
  std::vector<std::string> names;
  std::vector<uint64_t> bytes_before = {0};
  for (const SourceReader::Family& family : families) {
    names.push_back(family.name);
    bytes_before.push_back(bytes_before.back() + reader.BytesBefore(family, past_all_keys));
  }
  Progress progress("importing", Progress::Unit::kBytes, bytes_before.back());

  return admin::BuildDatabase(target, names, [&](size_t index, admin::RecordSink sink) {
    uint64_t unshown_bytes = 0;
    return reader.Scan(families[index], [&](std::string_view key, std::string_view value) {
      unshown_bytes += key.size() + value.size();
      if (unshown_bytes > 4 << 20) {
        unshown_bytes = 0;
        progress.Set(bytes_before[index] + reader.BytesBefore(families[index], key));
      }
      return sink(key, value);
    });
  });
}

absl::Status CopyDatabase(const Source& source, const fs::path& target, const fs::path& scratch,
                          const std::optional<std::string>& library_file) {
  SIFTDB_ASSIGN_OR_RETURN(EngineLibrary library,
                          EngineLibrary::Load(source.engine(), library_file));
  // The engine replays the logs meanwhile. What it makes of damaged ones does not count.
  std::future<absl::Status> logs = std::async(std::launch::async, &Source::CheckLogs, &source);
  SIFTDB_RETURN_IF_ERROR(source.MirrorInto(scratch));
  SourceReader reader(source, scratch, std::move(library));
  const auto families = reader.Open();
  SIFTDB_RETURN_IF_ERROR(logs.get());
  SIFTDB_RETURN_IF_ERROR(families.status());
  return CopyFamilies(reader, *families, target);
}

}  // namespace

absl::Status Import(const Source& source, const fs::path& target,
                    const std::optional<std::string>& library) {
  if (IsWithin(target, source.path())) {
    return absl::InvalidArgumentError(absl::StrCat(
        "an import never changes ", source.path().native(), "; name a path outside it"));
  }
  StopSignals::Defer();
  return admin::CreateWholeDirectory(target, [&](const fs::path& fresh) {
    const fs::path scratch = fresh / "import.siftdb-tmp";
    const auto copy = [&] { return CopyDatabase(source, fresh, scratch, library); };
    return WithScratchDirectory(scratch, [&] { return RunInChild(copy); });
  });
}

}  // namespace siftdb::tools
