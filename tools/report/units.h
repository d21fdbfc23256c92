// Quantities as people read them, to about three digits.

#ifndef SIFTDB_TOOLS_REPORT_UNITS_H_
#define SIFTDB_TOOLS_REPORT_UNITS_H_

#include <chrono>
#include <cstdint>
#include <string>

namespace siftdb::tools {

std::string HumanCount(uint64_t count);                    // 1,234,567
std::string HumanBytes(uint64_t bytes);                    // 1.23 MB
std::string HumanTime(std::chrono::nanoseconds duration);  // 1.23 ms
std::string Percent(double share);                         // 0.843%

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_UNITS_H_
