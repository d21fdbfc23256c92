// Gathers `Stats` from the parts of an engine.

#ifndef SIFTDB_DB_ENGINE_STATS_H_
#define SIFTDB_DB_ENGINE_STATS_H_

#include "db/engine/engine.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "siftdb/key_space.h"
#include "siftdb/stats.h"
#include "util/kv/key.h"

namespace siftdb::internal {

Stats DatabaseStats(Engine& engine);
Stats FamilyStats(Engine& engine, const ColumnFamily& family);

RangeSize EstimateSize(const ReadState& state, const KeySpan& keys);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_STATS_H_
