#include "tests/db/version/tree_fixture.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "absl/strings/str_format.h"
#include "tests/support/status_matchers.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {

using namespace internal;

TreeFixture::TreeFixture() {
  EXPECT_OK(files_.CreateDirectories("/tree"));
  store_ =
      std::make_shared<TableCache>(files_.OpenDirectory("/tree").value(), kDatabase, Options());
}

TableRef TreeFixture::MakeTable(const EntryModel& model, double filter_bits_per_key) {
  const FileNumber number{++tables_made_};
  const std::string bytes =
      BuildTable(model, {.filter = {filter_bits_per_key}, .codec = Codec::kNone});
  files_.WriteFile(PathOf(number), bytes);
  TableRef table =
      store_->Open({.number = number, .size_bytes = bytes.size(), .id = kTestTableId}).value();
  EXPECT_OK(table->LoadFilters());
  return table;
}

std::shared_ptr<const Version> TreeFixture::MakeVersion(const std::string& script) {
  Levels levels;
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
    levels.at(level).push_back(MakeTable(model));
  }
  return std::make_shared<Version>(std::move(levels));
}

std::string TreeFixture::Describe(std::span<const TableRef> tables) {
  std::string text;
  for (const TableRef& table : tables) {
    if (!text.empty()) text += ' ';
    text.append(table->range().smallest).append("-").append(table->range().largest);
  }
  return text;
}

std::string TreeFixture::Describe(const Version& version) {
  std::string text;
  for (int level = 0; level < kLevelCount; ++level) {
    if (version.levels()[level].empty()) continue;
    if (!text.empty()) text += ' ';
    text += std::to_string(level) + ": " + Describe(version.levels()[level]);
  }
  return text;
}

std::string TreeFixture::RandomTree(ModelGenerator& random) {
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

std::filesystem::path TreeFixture::PathOf(FileNumber number) const {
  return store_->directory().path() / FileName{FileKind::kTable, number, kDatabase}.ToString();
}

}  // namespace siftdb::test
