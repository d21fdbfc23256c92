// kvtool: siftdb from the shell. docs/kvtool.md describes it.

#include <sys/resource.h>

#include <clocale>
#include <new>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tools/io/files/stop_signals.h"
#include "tools/io/text/output.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {
namespace {

// As in grep.
enum class ExitStatus { kSuccess = 0, kAbsentOrDamaged = 1, kTrouble = 2 };

// What to do next, for the library's errors, which know nothing of kvtool.
const char* AdviceFor(const absl::Status& failure, const std::vector<std::string>& arguments) {
  if (absl::StrContains(failure.message(), "kvtool ")) return "";
  if (absl::StrContains(failure.message(), "set merge_operator")) {
    return " (kvtool has only the built-in ones; kvtool dump shows the operands in a table or log)";
  }
  if (absl::StartsWith(failure.message(), "there is no database"))
    return "; check the path, or make one with put or load";
  switch (failure.code()) {
    case absl::StatusCode::kDataLoss:
      if (arguments.front() == "filter") return "";
      return "; kvtool verify finds all damage, and kvtool repair saves the rest of a database";
    case absl::StatusCode::kUnavailable:
      return "; try again once it has stopped";
    case absl::StatusCode::kAborted:
      return " (run the command again, or on a checkpoint)";
    case absl::StatusCode::kOutOfRange:
      return arguments.front() == "changes" ? "; kvtool history shows and sets what is kept" : "";
    case absl::StatusCode::kAlreadyExists:
      return "; name a path that is not taken";
    case absl::StatusCode::kUnimplemented:
      return "; it needs a newer kvtool";
    default:
      return "";
  }
}

ExitStatus RunKvtool(const std::vector<std::string>& arguments) {
  // For the widths of characters on a terminal.
  std::setlocale(LC_CTYPE, "");
  // Verify, repair and import hold thousands of tables open.
  if (rlimit files = {}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  Output out("kvtool");
  absl::Status status;
  try {
    status = RunCommandLine(arguments, out);
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("out of memory");
  }
  if (!status.ok() && status != out.status())
    out.Complain(absl::StrCat(status.message(), AdviceFor(status, arguments)));
  if (absl::IsCancelled(status)) StopSignals::Obey();
  if (const absl::Status printed = out.Finish(); !printed.ok()) {
    out.Complain(printed);
    return ExitStatus::kTrouble;
  }
  if (absl::IsNotFound(status) || absl::IsDataLoss(status)) return ExitStatus::kAbsentOrDamaged;
  return status.ok() ? ExitStatus::kSuccess : ExitStatus::kTrouble;
}

}  // namespace
}  // namespace siftdb::tools

int main(int argc, char** argv) {
  return static_cast<int>(siftdb::tools::RunKvtool({argv + 1, argv + argc}));
}
