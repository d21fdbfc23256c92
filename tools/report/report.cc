#include "tools/report/report.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/report/columns.h"
#include "tools/report/fit.h"

namespace siftdb::tools {
namespace {

std::string JsonMembers(const Report::Row& fields) {
  return absl::StrJoin(fields, ",", [](std::string* out, const Report::Field& field) {
    absl::StrAppend(out, "\"", field.first, "\":", field.second.json);
  });
}

// On a terminal the values have their units with them.
std::string LabelFor(std::string name, bool for_terminal) {
  if (for_terminal) name = absl::StrReplaceAll(name, {{"bytes", "size"}, {"_ns", ""}, {"_ms", ""}});
  return absl::StrReplaceAll(name, {{"_", " "}});
}

void PrintWithTabs(const std::vector<Cell>& line, Output& out) {
  out.Print(
      absl::StrJoin(line, "\t", [](std::string* text, const Cell& cell) { *text += cell.exact; }));
  out.Print("\n");
}

}  // namespace

void Report::AddSection(std::string name, std::vector<Field> fields) {
  parts_.push_back({std::move(name), /*is_table=*/false, {std::move(fields)}});
}

void Report::AddTable(std::string name, std::vector<std::vector<Field>> rows) {
  parts_.push_back({std::move(name), /*is_table=*/true, std::move(rows)});
}

std::string Report::Part::Json() const {
  if (name.empty()) return JsonMembers(rows.front());
  const std::string objects = absl::StrJoin(rows, ",", [](std::string* out, const auto& row) {
    absl::StrAppend(out, "{", JsonMembers(row), "}");
  });
  return absl::StrCat("\"", name, "\":", is_table ? "[" : "", objects, is_table ? "]" : "");
}

std::vector<std::vector<Cell>> Report::Part::Lines(bool for_terminal) const {
  std::vector<std::vector<Cell>> lines;
  if (!is_table) {
    for (const auto& [field, cell] : rows.front()) {
      lines.push_back({Cell::Text(LabelFor(field, for_terminal)), cell});
      lines.back().back().is_number = false;
    }
    return lines;
  }
  lines.resize(1 + rows.size());
  for (size_t i = 0; i < rows.front().size(); ++i) {
    const auto is_empty = [i](const auto& row) { return row[i].second.json == Cell().json; };
    if (for_terminal && std::ranges::all_of(rows, is_empty)) continue;
    lines[0].push_back(Cell::Text(LabelFor(rows.front()[i].first, for_terminal), Tint::kFaint));
    for (size_t row = 0; row < rows.size(); ++row) lines[1 + row].push_back(rows[row][i].second);
  }
  return lines;
}

void Report::Print(Spelling spelling, Output& out) const {
  if (spelling.json) {
    const auto append = [](std::string* text, const Part& part) { *text += part.Json(); };
    return out.Format("{%s}\n", absl::StrJoin(parts_, ",", append));
  }
  const char* gap = "";
  for (const Part& part : parts_) {
    if (part.rows.empty()) continue;
    out.Print(std::exchange(gap, "\n"));
    if (std::string title = LabelFor(part.name, false); !title.empty()) {
      title.front() = absl::ascii_toupper(title.front());
      out.Format("%s\n", Tinted(title, Tint::kHeading, out));
    }
    const std::string indent = part.name.empty() ? "" : "  ";
    std::vector<std::vector<Cell>> lines = part.Lines(out.is_terminal());
    if (const size_t width = TerminalWidth(STDOUT_FILENO).value_or(0); width > indent.size())
      lines = (part.is_table ? FitTable : FitCells)(lines, width - indent.size());
    Columns columns(out, indent);
    for (std::vector<Cell>& line : lines)
      out.is_terminal() ? columns.Add(std::move(line)) : PrintWithTabs(line, out);
  }
}

}  // namespace siftdb::tools
