// The comparison's program for siftdb.

#include "bench/compare/driver.h"
#include "bench/engines/siftdb_store.h"
#include "siftdb/version.h"

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  return bench::RunDriver(argc, argv,
                          {.name = "siftdb",
                           .version = SIFTDB_VERSION,
                           .has_direct_reads = true,
                           .open = bench::OpenStore<bench::SiftDbStore>},
                          {{"calls", bench::RunCallsSuite}, {"scale", bench::RunScaleSuite}});
}
