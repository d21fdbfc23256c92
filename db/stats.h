// Gathers `Stats` from the parts of an engine.

#ifndef SIFTDB_DB_STATS_H_
#define SIFTDB_DB_STATS_H_

#include "db/engine.h"
#include "siftdb/key_space.h"
#include "siftdb/stats.h"

namespace siftdb::internal {

Stats DatabaseStats(Engine& engine);
Stats FamilyStats(Engine& engine, Tree& tree);

RangeSize EstimateSize(const View& view, const KeySpan& keys);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STATS_H_
