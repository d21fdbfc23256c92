// What a flush or a compaction works from.

#ifndef SIFTDB_DB_COMPACTION_JOB_CONTEXT_H_
#define SIFTDB_DB_COMPACTION_JOB_CONTEXT_H_

#include <vector>

#include "db/compaction/plan.h"
#include "db/files/table_cache.h"
#include "db/version/read_state.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct JobContext {
  FamilyId family;
  const ReadState& state;
  std::vector<ReadPoint> readers;  // as for `CompactionIterator`, and taken after the read state
  TableCache& tables;
  TargetSizes sizes;
  Interruption interruption;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_JOB_CONTEXT_H_
