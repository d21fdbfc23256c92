// What a command found: sections of named values, and tables. It is described once, and printed for
// a terminal, for a pipe or as JSON.
//
// Names are in snake_case, with a unit at the end, and are the JSON's. They are an interface: add
// some, but never change one.

#ifndef SIFTDB_TOOLS_REPORT_REPORT_H_
#define SIFTDB_TOOLS_REPORT_REPORT_H_

#include <string>
#include <utility>
#include <vector>

#include "tools/io/text/output.h"
#include "tools/report/cell.h"

namespace siftdb::tools {

class Report {
 public:
  using Field = std::pair<std::string, Cell>;
  using Row = std::vector<Field>;

  // In JSON an object, or with an empty name, members of the outermost one.
  void AddSection(std::string name, std::vector<Field> fields);

  // In JSON an array of objects; otherwise it shows only if it has rows. Every row has the same
  // names. A terminal is spared the columns that have no value.
  void AddTable(std::string name, std::vector<Row> rows);
  // With the row that `describe` gives for each item.
  template <typename Items, typename Describe>
  void AddTable(std::string name, const Items& items, Describe describe) {
    std::vector<Row> rows;
    for (const auto& item : items) rows.push_back(describe(item));
    AddTable(std::move(name), std::move(rows));
  }

  void Print(Spelling spelling, Output& out) const;

 private:
  struct Part {
    std::string name;
    bool is_table;
    std::vector<std::vector<Field>> rows;  // one, in a section

    std::string Json() const;
    std::vector<std::vector<Cell>> Lines(bool for_terminal) const;
  };

  std::vector<Part> parts_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_REPORT_H_
