#include "tools/import/source.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <string_view>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/api/admin.h"
#include "tools/import/log_check.h"
#include "tools/io/text/escape.h"

namespace siftdb::tools {
namespace {

namespace fs = std::filesystem;

constexpr char kBytewiseComparator[] = "leveldb.BytewiseComparator";

// The number in a name such as 000012.log or MANIFEST-000004, or 0 if it has another form.
uint64_t NumberIn(std::string_view name, std::string_view prefix, std::string_view suffix) {
  if (!name.starts_with(prefix)) return 0;
  uint64_t number = 0;
  const char* const end = name.data() + name.size();
  const char* const rest = std::from_chars(name.data() + prefix.size(), end, number).ptr;
  return std::string_view(rest, end) == suffix ? number : 0;
}

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

// The fields that both engines put first in an edit of the manifest.
struct ManifestHead {
  enum Tag : uint64_t { kComparator = 1, kLogNumber = 2, kNextFileNumber = 3, kPreviousLog = 9 };

  void Apply(std::string_view edit) {
    for (;;) {
      const uint64_t tag = TakeVarint(edit);
      const uint64_t number = TakeVarint(edit);
      if (tag == kComparator) {
        comparator = edit.substr(0, number);
        edit.remove_prefix(comparator.size());
      } else if (tag == kLogNumber) {
        log_number = std::max(log_number, number);
      } else if (tag == kNextFileNumber) {
        next_file_number = std::max(next_file_number, number);
      } else if (tag != kPreviousLog) {
        return;
      }
    }
  }

  std::string comparator = kBytewiseComparator;
  uint64_t log_number = 0;
  uint64_t next_file_number = 0;
};

absl::Status CheckComparator(const std::string& whose, const std::string& name) {
  if (name == kBytewiseComparator) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      whose, name.ends_with(".u64ts") ? " has user timestamps, by the" : " has the custom",
      " comparator ", Excerpt(name), ", and siftdb's keys are plain bytes in bytewise order"));
}

absl::Status CopyInto(const fs::path& directory, const fs::path& file) {
  const fs::path copy = directory / file.filename();
  std::error_code error;
  if (fs::copy_file(file, copy, error))
    fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add, error);
  return error ? admin::SystemError(error.value(), "copy", file) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Source> Source::Examine(const fs::path& path, bool is_checkpoint) {
  std::error_code error;
  if (!fs::is_regular_file(path / "CURRENT", error)) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.native(), " is not a LevelDB or RocksDB database: ", (path / "CURRENT").native(), ": ",
        error ? error.message() : "not a file", "; check the path and the order of the operands"));
  }
  Source source;
  source.path_ = path;
  SIFTDB_RETURN_IF_ERROR(source.Lock());
  SIFTDB_RETURN_IF_ERROR(source.List());
  SIFTDB_RETURN_IF_ERROR(source.CheckManifest());
  if (source.engine_ == SourceEngine::kRocksDb) {
    SIFTDB_RETURN_IF_ERROR(source.CheckOptions());
    SIFTDB_RETURN_IF_ERROR(source.CheckHasLogs(is_checkpoint));
  }
  return source;
}

absl::Status Source::Lock() {
  lock_.reset(std::fopen((path_ / "LOCK").c_str(), "r"));
  if (lock_ == nullptr)
    return errno == ENOENT ? absl::OkStatus() : admin::SystemError(errno, "open", path_ / "LOCK");
  // Shared locks need no right to write. The engines use `fcntl`, and LevelDB's Go port `flock`.
  struct flock shared = {};
  shared.l_type = F_RDLCK;
  if (fcntl(fileno(lock_.get()), F_OFD_SETLK, &shared) == 0 &&
      flock(fileno(lock_.get()), LOCK_SH | LOCK_NB) == 0) {
    return absl::OkStatus();
  }
  if (errno != EAGAIN && errno != EACCES) return admin::SystemError(errno, "lock", path_);
  return absl::UnavailableError(path_.native() + " is locked by a running writer");
}

absl::Status Source::List() {
  std::error_code error;
  for (fs::directory_iterator entry(path_, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    const fs::path& file = entry->path();
    const std::string name = file.filename();
    for (const char* suffix : {".sst", ".ldb", ".blob"}) {
      if (const uint64_t number = NumberIn(name, "", suffix)) tables_.emplace(number, file);
    }
    if (const uint64_t number = NumberIn(name, "", ".log")) logs_.emplace(number, file);
    if (const uint64_t number = NumberIn(name, "OPTIONS-", ""))
      options_files_.emplace(number, file);
    if (name == "LOG" || name.starts_with("LOG.old")) text_logs_.push_back(file);
    // A checkpoint has no IDENTITY.
    if (name == "IDENTITY" || !options_files_.empty()) engine_ = SourceEngine::kRocksDb;
  }
  return error ? admin::SystemError(error.value(), "list", path_) : absl::OkStatus();
}

absl::Status Source::CheckManifest() {
  std::ifstream current(path_ / "CURRENT");
  if (!current) return admin::SystemError(errno, "open", path_ / "CURRENT");
  std::string name;
  current.width(64);
  current >> name;
  const uint64_t number = NumberIn(name, "MANIFEST-", "");
  manifest_ = path_ / name;
  if (std::error_code error; number == 0 || !fs::is_regular_file(manifest_, error))
    return SourceDamage(absl::StrCat("CURRENT names ", Excerpt(name), ", a missing manifest"));

  ManifestHead head;
  SIFTDB_ASSIGN_OR_RETURN(const LogEnding ending,
                          CheckLog(manifest_, number, [&](auto edit) { head.Apply(edit); }));
  // The engines would go back to the edit before, whose logs may be gone.
  if (ending == LogEnding::kTorn) return SourceDamage(manifest_.native() + " is cut short");
  next_file_number_ = head.next_file_number;
  // A log goes only after the edit that names its table. So if there is a table that the manifest
  // has never heard of, as a crash may leave, there must also be a log that it has.
  if (engine_ == SourceEngine::kRocksDb) {
    const bool lacks_edits = tables_.lower_bound(next_file_number_) != tables_.end() &&
                             !logs_.empty() && logs_.begin()->first >= next_file_number_;
    return lacks_edits ? SourceDamage(manifest_.native() + " lacks its last edits")
                       : absl::OkStatus();
  }
  if (head.log_number != 0 && !logs_.contains(head.log_number))
    return SourceDamage(absl::StrFormat("%s/%06d.log is missing", path_.native(), head.log_number));
  return CheckComparator(path_, head.comparator);
}

absl::Status Source::CheckOptions() {
  if (options_files_.empty()) {
    return absl::FailedPreconditionError(
        path_.native() +
        " has no OPTIONS file to say how its values are to be read; RocksDB "
        "writes one when the program that owns the database opens it");
  }
  std::vector<fs::path> files;
  for (const auto& [number, file] : options_files_) files.push_back(file);
  SIFTDB_ASSIGN_OR_RETURN(options_, RocksDbOptions::Read(files));
  // The text logs go back further than the two OPTIONS files that RocksDB keeps.
  files.insert(files.end(), text_logs_.begin(), text_logs_.end());
  for (const fs::path& file : files) SIFTDB_RETURN_IF_ERROR(RefuseTimeToLive(file));

  for (const auto& [name, family] : options_.families) {
    const std::string whose = absl::StrCat("family ", Excerpt(name), " of ", path_.native());
    for (const auto& [setting, value] : family.settings) {
      if (setting == "comparator") SIFTDB_RETURN_IF_ERROR(CheckComparator(whose, value));
      if (setting == "table_factory" && value != "BlockBasedTable") {
        return absl::FailedPreconditionError(absl::StrCat(
            whose, " uses ", Excerpt(value), ", and only BlockBasedTable has checksums to verify"));
      }
    }
  }
  return absl::OkStatus();
}

// RocksDB always leaves a log where it has run. A checkpoint may have none, and then looks just
// like a backup whose logs were restored to a `wal_dir`.
absl::Status Source::CheckHasLogs(bool is_checkpoint) const {
  if (!logs_.empty()) return absl::OkStatus();
  std::error_code error;
  const bool has_run =
      lock_ != nullptr || !text_logs_.empty() || fs::exists(path_ / "IDENTITY", error);
  if (!has_run && (is_checkpoint || options_.wal_dir.empty())) return absl::OkStatus();
  if (options_.wal_dir.empty()) return SourceDamage(path_.native() + " is missing its .log file");
  // That path is not followed: if the source is a copy, it leads to the original's later writes.
  return absl::FailedPreconditionError(
      absl::StrCat(path_.native(), " keeps its logs in the wal_dir ", options_.wal_dir,
                   "; import a copy that has those .log files in it, or a checkpoint that was "
                   "never opened, with --checkpoint"));
}

absl::Status Source::CheckLogs() const {
  const fs::path* torn = nullptr;
  for (const auto& [number, file] : logs_) {
    bool has_writes = false;
    SIFTDB_ASSIGN_OR_RETURN(const LogEnding ending,
                            CheckLog(file, number, [&](auto /*write*/) { has_writes = true; }));
    if (torn != nullptr && has_writes)
      return SourceDamage(torn->native() + " is cut short, though a later log has writes");
    if (ending == LogEnding::kTorn) torn = &file;
  }
  return absl::OkStatus();
}

absl::Status Source::MirrorInto(const fs::path& mirror) const {
  SIFTDB_RETURN_IF_ERROR(CopyInto(mirror, path_ / "CURRENT"));
  SIFTDB_RETURN_IF_ERROR(CopyInto(mirror, manifest_));
  for (const auto& [number, file] : logs_) SIFTDB_RETURN_IF_ERROR(CopyInto(mirror, file));
  for (const auto& [number, file] : tables_) {
    // A crash can leave a table with a number that the engine will give out again. Through a link,
    // it would then overwrite the source's file.
    if (number >= next_file_number_) {
      SIFTDB_RETURN_IF_ERROR(CopyInto(mirror, file));
      continue;
    }
    std::error_code error;
    fs::create_symlink(fs::absolute(file, error), mirror / file.filename(), error);
    if (error) return admin::SystemError(error.value(), "link to", file);
  }
  return absl::OkStatus();
}

}  // namespace siftdb::tools
