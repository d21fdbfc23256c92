#include "tests/db/version/version_fixture.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "absl/strings/str_format.h"
#include "tests/support/status_matchers.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {

using namespace internal;

VersionFixture::VersionFixture() {
  EXPECT_OK(files_.CreateDirectories("/tree"));
  cache_ =
      std::make_shared<TableCache>(files_.OpenDirectory("/tree").value(), kDatabase, Options());
}

TableRef VersionFixture::MakeTable(const EntryModel& model, double filter_bits_per_key,
                                   FilterDesign design) {
  const FileNumber number{++tables_made_};
  const std::string bytes =
      BuildTable(model, {.filter = {filter_bits_per_key, design}, .codec = Codec::kNone});
  files_.WriteFile(PathOf(number), bytes);
  TableRef table =
      cache_->Open({.number = number, .size_bytes = bytes.size(), .id = kTestTableId}).value();
  EXPECT_OK(table->handle()->LoadFilters());
  return table;
}

std::shared_ptr<const Version> VersionFixture::MakeVersion(const std::string& script) {
  VersionEdit all;
  uint64_t epoch = 1000;
  int level = 0;
  std::istringstream words(script);
  for (std::string word; words >> word;) {
    if (word.ends_with(':')) {
      level = std::stoi(word);
      continue;
    }
    const double scale = word.size() > 4 ? std::stod(word.substr(4)) : 1;
    EntryModel model = {{word.substr(0, 1), {{1, ""}}}};
    model[word.substr(2, 1)] = {{1, std::string(scale * sizes_.table_bytes, 'x')}};
    all.runs[{level, Epoch{level == 0 ? epoch-- : 0}}].added.push_back(MakeTable(model));
  }
  return std::make_shared<Version>(Version().RunsAfter(all));
}

std::shared_ptr<const Version> VersionFixture::VersionOf(std::vector<TableRef> tables, RunId run) {
  VersionEdit all;
  all.runs[run].added = std::move(tables);
  return std::make_shared<Version>(Version().RunsAfter(all));
}

std::string VersionFixture::Describe(internal::Run tables) {
  std::string text;
  for (const LiveTable* table : tables) {
    if (!text.empty()) text += ' ';
    text.append(table->range().smallest).append("-").append(table->range().largest);
  }
  return text;
}

std::string VersionFixture::Describe(const Version& version) {
  std::string text;
  int level = -1;
  for (const auto& run : version.runs()) {
    if (!text.empty()) text += ' ';
    if (std::exchange(level, run->id().level) != run->id().level)
      text += std::to_string(level) + ": ";
    text += Describe(run->tables());
  }
  return text;
}

std::string VersionFixture::RandomVersion(ModelGenerator& random) {
  std::string script = "0:";
  // Returns the table's last key.
  const auto add_table = [&](uint64_t first) {
    const uint64_t last = std::min<uint64_t>(first + random.Below(6), 'z');
    absl::StrAppendFormat(&script, " %c-%c*%d", first, last, random.Below(2));
    return last;
  };
  for (uint64_t count = random.Below(10); count > 0; --count) add_table('a' + random.Below(26));
  for (int level = 1; level < kLevelCount; ++level) {
    if (random.OneIn(2)) continue;
    absl::StrAppendFormat(&script, " %d:", level);
    for (uint64_t next = 'a' + random.Below(8); next <= 'z';) {
      next = add_table(next) + 1;
      next += random.Below(8);
    }
  }
  return script;
}

std::filesystem::path VersionFixture::PathOf(FileNumber number) const {
  return cache_->directory().path() / FileName{FileKind::kTable, number, kDatabase}.ToString();
}

}  // namespace siftdb::test
