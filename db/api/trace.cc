#include "siftdb/trace.h"

#include <string_view>

namespace siftdb {

std::string_view ToString(TraceOutcome outcome) {
  switch (outcome) {
    case TraceOutcome::kOutOfRange:
      return "out of range";
    case TraceOutcome::kFilterSaidNo:
      return "filter said no";
    case TraceOutcome::kFalsePositive:
      return "false positive";
    case TraceOutcome::kAbsent:
      return "absent";
    case TraceOutcome::kTooNew:
      return "too new";
    case TraceOutcome::kOperands:
      return "merge operands";
    case TraceOutcome::kFound:
      return "found";
    case TraceOutcome::kDeleted:
      return "deleted";
    case TraceOutcome::kRangeDeleted:
      return "deleted by a range";
    case TraceOutcome::kExpired:
      return "expired";
    case TraceOutcome::kFailed:
      return "failed";
    case TraceOutcome::kValueRead:
      return "value read";
  }
  return "unknown";
}

}  // namespace siftdb
