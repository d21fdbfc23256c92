#include "tools/import/source_reader.h"

#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "db/api/admin.h"
#include "siftdb/family.h"
#include "tools/import/log_check.h"
#include "tools/import/wide_columns.h"
#include "tools/io/text/escape.h"

namespace siftdb::tools {
namespace {

// Memory is bounded by the open tables, and by the write buffer that the logs are replayed into.
constexpr int kOpenTables = 74;  // the least that LevelDB takes
constexpr size_t kWriteBufferBytes = 64 << 20;

// The major and minor number of "7.8.3".
std::pair<int, int> Release(const std::string& version) {
  std::pair<int, int> release;
  char dot = 0;
  std::istringstream(version) >> release.first >> dot >> release.second;
  return release;
}

// RocksDB's C interface does not give it, but the first line of its text log ends with it.
std::string VersionThatOpened(const std::filesystem::path& directory) {
  std::string line;
  std::getline(std::ifstream(directory / "LOG"), line);
  return line.substr(line.rfind(' ') + 1);
}

}  // namespace

absl::StatusOr<std::vector<SourceReader::Family>> SourceReader::Open() {
  return source_.engine() == SourceEngine::kLevelDb ? OpenLevelDb() : OpenRocksDb();
}

absl::StatusOr<std::vector<SourceReader::Family>> SourceReader::OpenLevelDb() {
  void* (*new_options)() = library_.Require("options_create");
  void (*set_paranoid)(void*, uint8_t) = library_.Require("options_set_paranoid_checks");
  void (*set_open_files)(void*, int) = library_.Require("options_set_max_open_files");
  void (*set_buffer)(void*, size_t) = library_.Require("options_set_write_buffer_size");
  void* (*open)(void*, const char*, char**) = library_.Require("open");
  SIFTDB_RETURN_IF_ERROR(library_.status());

  void* const options = new_options();
  set_paranoid(options, 1);
  set_open_files(options, kOpenTables);
  set_buffer(options, kWriteBufferBytes);
  char* error = nullptr;
  db_ = open(options, mirror_.c_str(), &error);
  SIFTDB_RETURN_IF_ERROR(Explain(error));
  return std::vector<Family>{{std::string(kDefaultFamily)}};
}

absl::StatusOr<std::vector<SourceReader::Family>> SourceReader::OpenRocksDb() {
  void* (*new_options)() = library_.Require("options_create");
  void (*parse_options)(void*, const char*, void*, char**) =
      library_.Require("get_options_from_string");
  char** (*list)(void*, const char*, size_t*, char**) = library_.Require("list_column_families");
  void* (*open)(void*, const char*, int, char**, void**, void**, char**) =
      library_.Require("open_column_families");
  SIFTDB_RETURN_IF_ERROR(library_.status());

  char* error = nullptr;
  const auto options_with = [&](const std::string& settings) {
    // RocksDB's default recovery stops at a damaged record, and says nothing. A read-only open
    // would hold all of the logs in memory. A vector, sorted once, takes them faster than a skip
    // list. The tables that larger logs spill into are read once, so compressing them is a waste.
    const std::string text = absl::StrCat(
        settings, "wal_recovery_mode=kTolerateCorruptedTailRecords;paranoid_checks=true;",
        "avoid_flush_during_recovery=true;disable_auto_compactions=true;",
        "memtable_factory=vector;allow_concurrent_memtable_write=false;",
        "compression=kNoCompression;advise_random_on_open=false;max_open_files=", kOpenTables,
        ";write_buffer_size=", kWriteBufferBytes);
    void* const options = new_options();
    parse_options(new_options(), text.c_str(), options, &error);
    return options;
  };
  void* const options = options_with("");
  size_t count = 0;
  char** const names = list(options, mirror_.c_str(), &count, &error);
  std::vector<void*> family_options;
  for (size_t index = 0; index < count; ++index) {
    const auto stored = source_.options().families.find(names[index]);
    const bool is_stored = stored != source_.options().families.end();
    family_options.push_back(options_with(is_stored ? stored->second.ForReading() : ""));
  }
  SIFTDB_RETURN_IF_ERROR(Explain(error));

  std::vector<void*> handles(count);
  db_ = open(options, mirror_.c_str(), static_cast<int>(count), names, family_options.data(),
             handles.data(), &error);
  SIFTDB_RETURN_IF_ERROR(Explain(error));
  std::vector<Family> families;
  for (size_t index = 0; index < count; ++index) families.push_back({names[index], handles[index]});
  return families;
}

absl::Status SourceReader::Scan(const Family& family, admin::RecordSink sink) {
  const bool is_rocksdb = source_.engine() == SourceEngine::kRocksDb;
  void* (*new_options)() = library_.Require("readoptions_create");
  void (*set_verify)(void*, uint8_t) = library_.Require("readoptions_set_verify_checksums");
  void (*set_fill_cache)(void*, uint8_t) = library_.Require("readoptions_set_fill_cache");
  const auto create = library_.Require(is_rocksdb ? "create_iterator_cf" : "create_iterator");
  void (*seek_to_first)(void*) = library_.Require("iter_seek_to_first");
  uint8_t (*is_valid)(void*) = library_.Require("iter_valid");
  void (*next)(void*) = library_.Require("iter_next");
  const char* (*get_key)(void*, size_t*) = library_.Require("iter_key");
  const char* (*get_value)(void*, size_t*) = library_.Require("iter_value");
  void (*get_error)(void*, char**) = library_.Require("iter_get_error");
  void (*destroy)(void*) = library_.Require("iter_destroy");
  SIFTDB_RETURN_IF_ERROR(library_.status());

  void* const options = new_options();
  set_verify(options, 1);
  set_fill_cache(options, 0);
  void* const iterator =
      is_rocksdb ? static_cast<void* (*)(void*, void*, void*)>(create)(db_, options, family.handle)
                 : static_cast<void* (*)(void*, void*)>(create)(db_, options);
  std::optional<WideColumnCheck> columns;
  char* error = nullptr;
  get_error(iterator, &error);
  if (is_rocksdb && error == nullptr) {
    SIFTDB_ASSIGN_OR_RETURN(columns, WideColumnCheck::For(iterator, library_));
  }
  uint64_t keys = 0;
  for (seek_to_first(iterator); error == nullptr && is_valid(iterator) != 0; next(iterator)) {
    size_t key_bytes = 0;
    size_t value_bytes = 0;
    const char* const key = get_key(iterator, &key_bytes);
    const char* const value = get_value(iterator, &value_bytes);
    if (columns && !columns->IsPlainValue(value_bytes)) {
      return absl::FailedPreconditionError(absl::StrCat(
          "key ", Excerpt({key, key_bytes}), " has wide columns, and siftdb has one value a key"));
    }
    SIFTDB_RETURN_IF_ERROR(sink({key, key_bytes}, {value, value_bytes}));
    // LevelDB reads on past a damaged block, and only keeps the error for whoever asks.
    if (++keys % 4096 == 0) get_error(iterator, &error);
  }
  get_error(iterator, &error);
  destroy(iterator);
  return Explain(error);
}

uint64_t SourceReader::BytesBefore(const Family& family, std::string_view key) {
  const char* const bounds[] = {"", key.data()};
  const size_t sizes[] = {0, key.size()};
  uint64_t bytes = 0;
  char* error = nullptr;
  using Keys = const char* const*;
  if (source_.engine() == SourceEngine::kLevelDb) {
    void (*measure)(void*, int, Keys, const size_t*, Keys, const size_t*, uint64_t*) =
        library_.Require("approximate_sizes");
    if (measure != nullptr) measure(db_, 1, bounds, sizes, bounds + 1, sizes + 1, &bytes);
  } else {
    void (*measure)(void*, void*, int, Keys, const size_t*, Keys, const size_t*, uint64_t*,
                    char**) = library_.Require("approximate_sizes_cf");
    if (measure != nullptr)
      measure(db_, family.handle, 1, bounds, sizes, bounds + 1, sizes + 1, &bytes, &error);
  }
  return bytes;
}

absl::Status SourceReader::Explain(const char* error) const {
  if (error == nullptr) return absl::OkStatus();
  const std::string said = absl::StrCat(
      NameOf(source_.engine()),
      " says: ", absl::StrReplaceAll(error, {{mirror_.native(), source_.path().native()}}));
  if (absl::StrContains(error, "merge_operator")) {
    std::set<std::string> names;
    for (const auto& [name, family] : source_.options().families) {
      if (!absl::StrContains(family.ForReading(), "merge_operator"))
        names.insert(family.merge_operators.begin(), family.merge_operators.end());
    }
    return absl::FailedPreconditionError(absl::StrCat(
        "there are operands for a custom merge operator or delimiter (", absl::StrJoin(names, ", "),
        "); compact the whole source in the program that has it, which makes values of them"));
  }
  const bool is_damage =
      absl::StartsWith(error, "Corruption") || absl::StrContains(error, "No such file");
  if (!is_damage && absl::StartsWith(error, "IO error")) return absl::InternalError(said);
  // To an older library, a newer format looks like damage.
  const std::string& written_by = source_.options().version;
  if (const std::string ours = VersionThatOpened(mirror_); Release(ours) < Release(written_by)) {
    return library_.Unfit(absl::StrCat("is too old: it is RocksDB ", ours, ", and ", written_by,
                                       " wrote the source (", said, ")"));
  }
  return is_damage ? SourceDamage(said) : absl::FailedPreconditionError(said);
}

}  // namespace siftdb::tools
