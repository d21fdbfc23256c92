
#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"

namespace siftdb::tools {
namespace {

Tint TintOf(TraceOutcome outcome) {
  switch (outcome) {
    case TraceOutcome::kOutOfRange:
      return Tint::kFaint;
    case TraceOutcome::kFilterSaidNo:
      return Tint::kNone;
    case TraceOutcome::kFalsePositive:
    case TraceOutcome::kAbsent:
      return Tint::kWarning;
    case TraceOutcome::kFailed:
      return Tint::kBad;
    default:
      return Tint::kGood;
  }
}

Report::Row DescribeStep(const TraceStep& step) {
  return {{"source", Cell::Text(!step.level ? (step.file.empty() ? "memtable" : "value file")
                                : step.file.empty() ? "level"
                                                    : "table")},
          {"level", step.level ? Cell::Ordinal(*step.level) : Cell()},
          {"file", step.file.empty() ? Cell() : Cell::Text(step.file)},
          {"outcome", Cell::Text(ToString(step.outcome), TintOf(step.outcome))},
          {"blocks_read", Cell::Count(step.blocks_read)},
          {"cached", step.blocks_read > 0 ? Cell::YesOrNo(step.cache_hit) : Cell()},
          {"read_bytes", Cell::Bytes(step.bytes_read)},
          {"time_ns", Cell::Time(step.time)}};
}

}  // namespace

absl::Status RunExplain(Parser parse, Output& out) {
  DatabaseOperand database;
  std::string given_key;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"explain",
             "Show the path of one lookup, table by table",
             {database.Describe(), {"KEY", "The key to look up", &given_key}},
             "Prints the library's own trace of a Get, which a program gets from\n"
             "ReadOptions::trace. Exits with 1 if the key is absent.\n\n"
             "Example:\n  kvtool explain fruit quince",
             {database.FamilyOption(), HexFlag(&spelling), JsonFlag(&spelling)}}));

  SIFTDB_ASSIGN_OR_RETURN(const std::string key, BytesOf(given_key, spelling));
  SIFTDB_ASSIGN_OR_RETURN(OpenDatabase open, database.OpenReadOnly());
  ReadTrace trace;
  const absl::StatusOr<PinnedValue> found = open.family.GetPinned(key, {.trace = &trace});
  if (trace.steps.empty()) return found.status();

  const bool is_absent = absl::IsNotFound(found.status());
  uint64_t blocks_read = 0;
  for (const TraceStep& step : trace.steps) blocks_read += step.blocks_read;
  Report report;
  report.AddTable("steps", trace.steps, DescribeStep);
  report.AddSection("", {{"key", Cell::Key(key, spelling)},
                         {"present", found.ok() || is_absent ? Cell::YesOrNo(found.ok()) : Cell()},
                         {"value_bytes", found.ok() ? Cell::Bytes(found->value().size()) : Cell()},
                         {"blocks_read", Cell::Count(blocks_read)}});
  report.Print(spelling, out);
  return is_absent ? database.NoSuchKey(given_key) : found.status();
}

}  // namespace siftdb::tools
