// A Markdown table of results and their targets, printed a line at a time. A result that misses its
// target is bold, and is no error.

#ifndef SIFTDB_BENCH_FEATURES_REPORT_H_
#define SIFTDB_BENCH_FEATURES_REPORT_H_

#include <limits>
#include <string>

#include "bench/support/stopwatch.h"

namespace siftdb::bench {

// The results that are good enough. By default, all.
struct Target {
  static constexpr double kUnbounded = std::numeric_limits<double>::infinity();

  double least = -kUnbounded;
  double most = kUnbounded;
};

constexpr Target AtLeast(double bound) { return {.least = bound}; }
constexpr Target AtMost(double bound) { return {.most = bound}; }

void PrintTableHead();

void PrintFigure(const std::string& title, double result, Target target = {});

// These show both terms beside their quotient.
void PrintRatio(const std::string& title, double dividend, double divisor, Target target = {});
void PrintRatio(const std::string& title, Nanoseconds dividend, Nanoseconds divisor,
                Target target = {});

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FEATURES_REPORT_H_
