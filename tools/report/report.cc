#include "tools/report/report.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/report/columns.h"

namespace siftdb::tools {
namespace {

std::string JsonMembers(const std::vector<Report::Field>& fields) {
  return absl::StrJoin(fields, ",", [](std::string* out, const Report::Field& field) {
    absl::StrAppend(out, "\"", field.first, "\":", field.second.json);
  });
}

// On a terminal the values have their units with them.
std::string LabelFor(std::string name, bool for_terminal) {
  if (for_terminal) name = absl::StrReplaceAll(name, {{"bytes", "size"}, {"_ns", ""}});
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
  lines.emplace_back();
  for (const Field& field : rows.front())
    lines.back().push_back(Cell::Text(LabelFor(field.first, for_terminal), Tint::kFaint));
  for (const std::vector<Field>& row : rows) {
    lines.emplace_back();
    for (const Field& field : row) lines.back().push_back(field.second);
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
    Columns columns(out, part.name.empty() ? "" : "  ");
    for (std::vector<Cell>& line : part.Lines(out.is_terminal()))
      out.is_terminal() ? columns.Add(std::move(line)) : PrintWithTabs(line, out);
  }
}

}  // namespace siftdb::tools
