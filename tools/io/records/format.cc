#include "tools/io/records/format.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/records/ldb_text.h"

namespace siftdb::tools {

std::vector<std::pair<std::string, Format>> FormatChoices() {
  return {{"csv", Format::kCsv},
          {"tsv", Format::kTsv},
          {"jsonl", Format::kJsonLines},
          {"ldb", Format::kLdb},
          {"lines", Format::kLines}};
}

std::optional<Format> FormatOfExtension(const std::string& path) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().native());
  if (extension == ".csv") return Format::kCsv;
  if (extension == ".tsv" || extension == ".tab") return Format::kTsv;
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json")
    return Format::kJsonLines;
  if (extension == ".ldb") return Format::kLdb;
  return std::nullopt;
}

absl::StatusOr<Format> FormatOfContents(Input& input) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view sample, input.Sample());
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(admin::ToAbsl(sample));
  if (start.empty() && !input.size_bytes()) {
    return absl::InvalidArgumentError(input.name() +
                                      " is empty, so the command before may have failed; if "
                                      "nothing is to be loaded, give --format jsonl");
  }
  if (start.empty() || start.front() == '{') return Format::kJsonLines;
  if (absl::StartsWith(start, "0x") || absl::StartsWith(start, kLdbTrailer)) return Format::kLdb;
  // Where it is no text at all, that is the better thing to say.
  SIFTDB_RETURN_IF_ERROR(input.ReadPiece().status());
  return absl::InvalidArgumentError(absl::StrCat("cannot tell the format of ", input.name(),
                                                 "; give --format csv, tsv, jsonl, ldb or lines"));
}

}  // namespace siftdb::tools
