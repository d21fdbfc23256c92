// Lines cells up on a terminal. Rows are printed a thousand at a time, so a later batch may widen a
// column.

#ifndef SIFTDB_TOOLS_REPORT_COLUMNS_H_
#define SIFTDB_TOOLS_REPORT_COLUMNS_H_

#include <string>
#include <vector>

#include "tools/io/text/output.h"
#include "tools/report/cell.h"

namespace siftdb::tools {

std::string Tinted(const std::string& text, Tint tint, const Output& out);

class Columns {
 public:
  // `out` must outlive it.
  Columns(Output& out, std::string indent) : out_(out), indent_(std::move(indent)) {}
  ~Columns() { Flush(); }

  void Add(std::vector<Cell> row);

 private:
  void Flush();

  Output& out_;
  const std::string indent_;
  std::vector<std::vector<Cell>> rows_;
  size_t waiting_bytes_ = 0;
  std::vector<size_t> widths_;
  std::vector<bool> has_numbers_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_COLUMNS_H_
