// Makes rows of cells narrow enough for a terminal, losing none of their text.

#ifndef SIFTDB_TOOLS_REPORT_FIT_H_
#define SIFTDB_TOOLS_REPORT_FIT_H_

#include <vector>

#include "tools/report/cell.h"

namespace siftdb::tools {

using CellRows = std::vector<std::vector<Cell>>;

// Wraps the widest cells, so that a row may become several lines.
CellRows FitCells(const CellRows& rows, size_t width);

// The same for a table with a heading. If that would cut its words short, each row becomes a list
// of names and values instead.
CellRows FitTable(const CellRows& rows, size_t width);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_FIT_H_
