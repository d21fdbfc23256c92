#include "tools/report/columns.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tools/io/text/wrap.h"

namespace siftdb::tools {
namespace {

// One long key must not push every value off the screen.
constexpr size_t kMaxColumnWidth = 48;

}  // namespace

std::string Tinted(const std::string& text, Tint tint, const Output& out) {
  if (tint == Tint::kNone || !out.has_colour()) return text;
  constexpr const char* kCodes[] = {"", "1", "2", "32", "33", "31"};
  return absl::StrCat("\x1b[", kCodes[static_cast<int>(tint)], "m", text, "\x1b[0m");
}

void Columns::Add(std::vector<Cell> row) {
  widths_.resize(std::max(widths_.size(), row.size()));
  has_numbers_.resize(widths_.size());
  for (size_t i = 0; i < row.size(); ++i) {
    widths_[i] = std::max(widths_[i], std::min(DisplayWidth(row[i].human), kMaxColumnWidth));
    if (row[i].is_number) has_numbers_[i] = true;
    waiting_bytes_ += row[i].human.size();
  }
  rows_.push_back(std::move(row));
  if (rows_.size() == 1000 || waiting_bytes_ > size_t{1} << 20) Flush();
}

void Columns::Flush() {
  waiting_bytes_ = 0;
  for (const std::vector<Cell>& row : std::exchange(rows_, {})) {
    std::string line = row.empty() ? "" : indent_;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths_[i] - std::min(widths_[i], DisplayWidth(row[i].human)), ' ');
      const std::string text = Tinted(row[i].human, row[i].tint, out_);
      const bool is_last = i + 1 == row.size();
      if (has_numbers_[i]) line += padding;
      line += text;
      if (!is_last) absl::StrAppend(&line, has_numbers_[i] ? "" : padding, "  ");
    }
    out_.Print(line + "\n");
  }
}

}  // namespace siftdb::tools
