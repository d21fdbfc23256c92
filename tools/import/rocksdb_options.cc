#include "tools/import/rocksdb_options.h"

#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "db/api/admin.h"
#include "tools/import/log_check.h"

namespace siftdb::tools {
namespace {

bool IsBuiltInOperator(absl::string_view text) {
  for (const char* name : {"UInt64AddOperator", "MaxOperator", "PutOperator", "BytesXOR"}) {
    if (text == name) return true;
  }
  // RocksDB reads these characters back as another delimiter than it wrote.
  return (absl::ConsumePrefix(&text, "{id=StringAppendOperator;delimiter=") ||
          absl::ConsumePrefix(&text, "{id=StringAppendTESTOperator;delimiter=")) &&
         absl::ConsumeSuffix(&text, ";}") && text.find_first_of(" \t\v\f\\;={}") == text.npos;
}

// In a family's name, and in a value.
std::string Unescaped(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"\\:", ":"}, {"\\#", "#"}, {"\\\\", "\\"}});
}

}  // namespace

std::string RocksDbOptions::Family::ForReading() const {
  std::string text;
  if (const auto levels = settings.find("num_levels"); levels != settings.end())
    absl::StrAppend(&text, "num_levels=", levels->second, ";");
  if (merge_operators.size() == 1 && IsBuiltInOperator(*merge_operators.begin()))
    absl::StrAppend(&text, "merge_operator=", *merge_operators.begin(), ";");
  return text;
}

absl::StatusOr<RocksDbOptions> RocksDbOptions::Read(std::span<const std::filesystem::path> files) {
  RocksDbOptions options;
  for (const std::filesystem::path& path : files) {
    for (auto& [name, family] : options.families) family.settings.clear();
    Family* family = nullptr;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      absl::string_view text = absl::StripAsciiWhitespace(line);
      if (absl::StartsWith(text, "[")) {
        const bool is_family =
            absl::ConsumePrefix(&text, "[CFOptions \"") && absl::ConsumeSuffix(&text, "\"]");
        family = is_family ? &options.families[Unescaped(text)] : nullptr;
        continue;
      }
      const std::pair<std::string, std::string> setting =
          absl::StrSplit(Unescaped(text), absl::MaxSplits('=', 1));
      const auto& [name, value] = setting;
      if (name == "rocksdb_version") options.version = value;
      if (name == "wal_dir") options.wal_dir = value;
      if (family == nullptr) continue;
      if (name == "merge_operator" && value != "nullptr") family->merge_operators.insert(value);
      if (name == "comparator" || name == "num_levels" || name == "table_factory")
        family->settings.insert(setting);
    }
    if (!file.eof()) return admin::SystemError(errno, "read", path);
  }
  if (!options.families["default"].settings.contains("comparator"))
    return SourceDamage(files.back().native() + " lacks the default family's settings");
  return options;
}

absl::Status RefuseTimeToLive(const std::filesystem::path& file) {
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) {
    if (absl::StrContains(line, "TtlCompactionFilter") ||
        absl::StrContains(line, "Delete By TTL")) {
      return absl::FailedPreconditionError(
          absl::StrCat(file.native(),
                       " shows a DBWithTTL, which appends a time to each value and does not store "
                       "how long keys live; a program that knows that must copy them"));
    }
  }
  return absl::OkStatus();
}

}  // namespace siftdb::tools
