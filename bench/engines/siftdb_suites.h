// The suites that only siftdb's program has.

#ifndef SIFTDB_BENCH_ENGINES_SIFTDB_SUITES_H_
#define SIFTDB_BENCH_ENGINES_SIFTDB_SUITES_H_

#include "bench/compare/fixture.h"
#include "siftdb/db.h"

namespace siftdb::bench {

// The fixture's engine must be siftdb.
DB& DatabaseOf(Fixture& fixture);

// `MultiGet` against `Get` on missing keys, and what scans and compactions do to the block cache.
void RunCallsSuite(Trial& trial);
// The trial's keys against a tenth as many, and the bounds that hold under overload.
void RunScaleSuite(Trial& trial);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_ENGINES_SIFTDB_SUITES_H_
