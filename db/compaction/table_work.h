// The work of a flush or a compaction: immutable inputs in, new tables out, with no lock held. Work
// that fails leaves no file behind, as far as it can.

#ifndef SIFTDB_DB_COMPACTION_TABLE_WORK_H_
#define SIFTDB_DB_COMPACTION_TABLE_WORK_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "db/compaction/picker.h"
#include "db/tree/new_tables.h"
#include "db/tree/view.h"
#include "util/base/status.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

struct WorkOrder {
  FamilyId family;
  std::shared_ptr<const View> view;
  std::vector<Moment> readers;  // as for `Retention`, and taken after the view
  TableSite site;
  Interruption interruption;
};

// `memtables` are the view's oldest. Gives one table for level 0, or none if no key survives.
absl::StatusOr<std::vector<TableRef>> WriteMemtables(const WorkOrder& order, Memtables memtables);

// Gives the tables that take the place of the plan's.
absl::StatusOr<std::vector<TableRef>> CarryOut(const WorkOrder& order, const CompactionPlan& plan,
                                               const TreeSizes& sizes, Executor& executor);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_TABLE_WORK_H_
