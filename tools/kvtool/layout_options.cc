#include "tools/kvtool/layout_options.h"

#include <utility>

#include "db/api/admin.h"
#include "tools/kvtool/options.h"

namespace siftdb::tools {
namespace {

absl::StatusOr<char> ParseSeparator(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() == 1 && text.find_first_of("\"\r\n") == std::string::npos) return text.front();
  return absl::InvalidArgumentError("one character, such as ';', or tab");
}

}  // namespace

std::vector<Option> LayoutOptions::ForKeysAfter(std::vector<Option> options) {
  options.push_back(ChoiceOption("--format", "F", "The format, if not that of the extension",
                                 FormatChoices(), &format_));
  options.push_back(ValueOption("--key", "COLUMN", "The column or JSON member that has the keys",
                                ParseName, &layout_.key_name));
  options.push_back(ValueOption("--separator", "C", "What separates CSV's fields, if it is unclear",
                                ParseSeparator, &layout_.separator));
  options.push_back(ChoiceOption<Quotes>(
      "--quotes", "Q", "What quotes are in TSV, if it is unclear",
      {{"excel", Quotes::kAreQuoting}, {"text", Quotes::kAreText}}, &layout_.quotes));
  options.push_back(
      Flag("--exact",
           "Take as it stands what looks like a mistake, such as a title or text that is not UTF-8",
           &layout_.exact));
  return options;
}

std::vector<Option> LayoutOptions::ForRecordsAfter(std::vector<Option> options) {
  options = ForKeysAfter(std::move(options));
  options.insert(options.end() - 3, ValueOption("--value", "COLUMN",
                                                "That of the values; without it, the whole record",
                                                ParseName, &layout_.value_name));
  return options;
}

RecordLayout LayoutOptions::OfKeys(const std::string& path, bool hex) const {
  RecordLayout layout = layout_;
  const std::optional<Format> format = format_ ? format_ : FormatOfExtension(path);
  layout.format = format.value_or(Format::kLines);
  layout.is_format_known = format.has_value();
  layout.hex = hex;
  layout.keys_only = true;
  return layout;
}

absl::StatusOr<RecordLayout> LayoutOptions::OfRecords(const std::string& path, Input& input,
                                                      bool hex) const {
  RecordLayout layout = OfKeys(path, hex);
  layout.keys_only = false;
  if (!std::exchange(layout.is_format_known, true)) {
    SIFTDB_ASSIGN_OR_RETURN(layout.format, FormatOfContents(input));
  }
  return layout;
}

}  // namespace siftdb::tools
