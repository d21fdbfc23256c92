// Draws trees as SVG: a row for each sorted run, and its tables over the key space, coloured by
// the strength of their filters.

#ifndef SIFTDB_TOOLS_INSPECT_TREE_PICTURE_H_
#define SIFTDB_TOOLS_INSPECT_TREE_PICTURE_H_

#include <span>
#include <string>

#include "db/api/admin.h"
#include "tools/report/cell.h"

namespace siftdb::tools {

struct TitledTree {
  std::string title;
  const admin::FamilyDescription* family;
};

// One below the other.
std::string DrawTrees(std::span<const TitledTree> trees, Spelling spelling);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_INSPECT_TREE_PICTURE_H_
