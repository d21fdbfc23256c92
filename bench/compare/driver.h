// The `main` of every engine's program: reads the flags, runs one suite and writes its figures.

#ifndef SIFTDB_BENCH_COMPARE_DRIVER_H_
#define SIFTDB_BENCH_COMPARE_DRIVER_H_

#include <functional>
#include <map>
#include <string>

#include "bench/compare/store.h"
#include "bench/compare/trial.h"

namespace siftdb::bench {

using Suites = std::map<std::string, std::function<void(Trial&)>>;

// Every engine has these.
void RunCoreSuite(Trial& trial);
void RunDedupSuite(Trial& trial);
void RunExtrasSuite(Trial& trial);

// `suites` are those that only this engine has. Returns the exit status.
int RunDriver(int argc, char** argv, Engine engine, Suites suites = {});

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_DRIVER_H_
