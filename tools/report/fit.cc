#include "tools/report/fit.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_split.h"
#include "tools/io/text/wrap.h"

namespace siftdb::tools {
namespace {

using Widths = std::vector<size_t>;

size_t WholeWidth(const Cell& cell) { return DisplayWidth(cell.human); }

// Its longest word, though a key or a long path may be broken.
size_t LeastWidth(const Cell& cell) {
  if (cell.is_number) return WholeWidth(cell);
  if (cell.human.starts_with('"')) return std::min<size_t>(WholeWidth(cell), 12);
  size_t longest = 0;
  for (const absl::string_view word : absl::StrSplit(cell.human, ' '))
    longest = std::max(longest, DisplayWidth({word.data(), word.size()}));
  return std::min<size_t>(longest, 24);
}

Widths Measure(const CellRows& rows, size_t (*width_of)(const Cell&)) {
  Widths widths(rows.front().size(), 1);
  for (const std::vector<Cell>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  return widths;
}

size_t LineWidth(const Widths& widths) {
  return std::accumulate(widths.begin(), widths.end(), 2 * (widths.size() - 1));
}

// Takes from the widest column that can spare it.
Widths Narrow(Widths widths, const Widths& least, size_t width) {
  for (size_t& column : widths) column = std::min(column, width);
  while (LineWidth(widths) > width) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] > least[i] && (widest == nullptr || widths[i] > *widest)) widest = &widths[i];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

}  // namespace

CellRows FitCells(const CellRows& rows, size_t width) {
  Widths least = Measure(rows, LeastWidth);
  if (LineWidth(least) > width) least.assign(least.size(), 1);
  const Widths widths = Narrow(Measure(rows, WholeWidth), least, width);
  CellRows lines;
  for (const std::vector<Cell>& row : rows) {
    const size_t first = lines.size();
    if (row.empty()) lines.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      size_t line = first;
      for (std::string& part : Wrap(row[i].human, widths[i])) {
        if (line == lines.size()) lines.emplace_back();
        lines[line].resize(i, Cell{.human = ""});
        lines[line++].push_back(
            {.human = std::move(part), .is_number = row[i].is_number, .tint = row[i].tint});
      }
    }
  }
  return lines;
}

CellRows FitTable(const CellRows& rows, size_t width) {
  if (LineWidth(Measure(rows, LeastWidth)) <= width) return FitCells(rows, width);
  CellRows lists;
  for (size_t row = 1; row < rows.size(); ++row) {
    if (row > 1) lists.emplace_back();
    for (size_t i = 0; i < rows[row].size(); ++i) {
      lists.push_back({rows.front()[i], rows[row][i]});
      lists.back().back().is_number = false;
    }
  }
  return FitCells(lists, width);
}

}  // namespace siftdb::tools
