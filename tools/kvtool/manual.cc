#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "db/api/admin.h"
#include "siftdb/version.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {
namespace {

constexpr char kManualHead[] = R"(.TH KVTOOL 1 "" "siftdb )" SIFTDB_VERSION R"(" "User Commands"
.SH NAME
kvtool \- read, change and inspect siftdb databases and filters
.SH SYNOPSIS
.B kvtool
.I COMMAND
.RI [ OPTIONS ]
.I ARGS
.SH DESCRIPTION
Results go to standard output; progress and errors go to standard error.
Commands that only read change nothing, and work beside a writer.
Commands that write keep the settings stored in the database.
Put
.B \-\-
before an operand that starts with a dash.
.SH COMMANDS
)";

constexpr char kManualTail[] = R"(.SH ENVIRONMENT
.TP
.B NO_COLOR
If it is set and not empty, a terminal gets no colour.
.SH EXIT STATUS
0 for success, 1 if a key is absent or damage was found, and 2 for anything else wrong.
)";

std::string Roff(const std::string& text) {
  return "\\&" +
         absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", "\n\\&"}});
}

void PrintManualEntry(const Usage& usage, Output& out) {
  out.Format(".SS %s\n%s.\n", Roff(usage.Synopsis()), Roff(usage.summary));
  const std::vector<std::string> paragraphs = absl::StrSplit(usage.details, "\n\n");
  for (const std::string& paragraph : paragraphs) {
    if (!paragraph.starts_with("Example")) out.Format("%s\n", Roff(paragraph));
  }
  for (const Operand& operand : usage.operands)
    out.Format(".TP\n.I %s\n%s\n", operand.name, Roff(operand.help));
  for (const Option& option : usage.options) {
    out.Format(".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n",
               Roff(absl::StrReplaceAll(option.names, {{",", ", "}})), option.value_name,
               Roff(option.help));
  }
  out.Format(".PP\n.nf\n%s\n.fi\n", Roff(paragraphs.back()));
}

}  // namespace

absl::Status RunManual(Parser parse, Output& out) {
  SIFTDB_RETURN_IF_ERROR(
      parse({"manual", "Print the man page", {}, "Example:\n  kvtool manual | man -l -"}));

  out.Print(kManualHead);
  for (const auto& [usage, run] : AllCommands(out)) PrintManualEntry(usage, out);
  out.Print(kManualTail);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
