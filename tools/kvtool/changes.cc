// kvtool changes and history.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "siftdb/db.h"
#include "tools/io/records/record.h"
#include "tools/io/text/hex.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/kvtool/options.h"
#include "tools/report/json.h"
#include "tools/report/report.h"

namespace siftdb::tools {
namespace {

// In the order of their enumerations.
constexpr std::array kEventWords = {"batch", "create_family", "drop_family", "ingest", "unlogged"};
constexpr std::array kMutationWords = {"put", "delete", "delete_range", "merge"};

void AppendMutation(const Mutation& mutation, bool hex, std::string& line) {
  const auto add = [&](const char* name, std::string_view bytes) {
    absl::StrAppend(&line, ",\"", name, "\":", hex ? JsonBytes(ToHex(bytes)) : JsonBytes(bytes));
  };
  absl::StrAppend(&line, R"({"kind":")", kMutationWords.at(static_cast<size_t>(mutation.kind)),
                  R"(","family":)", JsonBytes(mutation.family));
  add("key", mutation.key);
  if (mutation.kind != Mutation::Kind::kDelete)
    add(mutation.kind == Mutation::Kind::kDeleteRange ? "end" : "value", mutation.value);
  if (mutation.deadline.has_value())
    absl::StrAppend(&line, ",\"", kDeadlineMember,
                    "\":", mutation.deadline->time_since_epoch().count());
  line += '}';
}

std::string LineOf(const FeedEvent& event, bool hex) {
  std::string line =
      absl::StrCat(R"({"sequence":)", static_cast<uint64_t>(event.sequence), R"(,"event":")",
                   kEventWords.at(static_cast<size_t>(event.kind)), "\"");
  if (!event.family.empty()) absl::StrAppend(&line, R"(,"family":)", JsonBytes(event.family));
  for (const Mutation& mutation : event.mutations) {
    line += &mutation == event.mutations.data() ? R"(,"changes":[)" : ",";
    AppendMutation(mutation, hex, line);
  }
  return line += event.mutations.empty() ? "}\n" : "]}\n";
}

// Unlike a count, it is never rounded.
absl::StatusOr<SequenceNumber> ParseSequenceNumber(const std::string& text) {
  uint64_t number = 0;
  if (absl::SimpleAtoi(text, &number)) return SequenceNumber{number};
  return absl::InvalidArgumentError("a sequence number, such as 0");
}

absl::Status PrintChanges(DB& db, SequenceNumber since, const FeedOptions& options, bool follows,
                          bool hex, Output& out) {
  SIFTDB_ASSIGN_OR_RETURN(ChangeFeed feed, db.Changes(since, options));
  for (std::chrono::milliseconds wait{}; out.ok();) {
    SIFTDB_ASSIGN_OR_RETURN(const std::optional<FeedEvent> event, feed.Next(wait));
    if (event.has_value()) {
      out.Print(LineOf(*event, hex));
    } else {
      out.Flush();
    }
    // Without the second, a busy writer would keep it going for ever.
    if (!follows && (!event.has_value() || event->sequence > db.LastSequence())) break;
    wait = std::chrono::seconds(event.has_value() ? 0 : 1);
  }
  return out.status();
}

}  // namespace

absl::Status RunChanges(Parser parse, Output& out) {
  DatabaseOperand database;
  std::optional<SequenceNumber> since;
  bool follows = false;
  bool takes_unsynced = false;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(parse(
      {"changes",
       "Print the committed changes, as JSON Lines",
       {database.Describe()},
       "Works beside a writer. Each line is one commit, and its sequence number is the\n"
       "--since that goes on after it. kvtool history sets how many are kept.\n\n"
       "Example:\n  kvtool changes fruit --since 0 --follow",
       {ValueOption("--since", "N", "The last commit not to print; default the oldest possible",
                    ParseSequenceNumber, &since),
        Flag("--follow", "Wait for more", &follows),
        Flag("--unsynced", "Also print commits that a power loss could take back", &takes_unsynced),
        HexFlag(&spelling)}}));
  SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, database.OpenReadOnly());
  if (!since.has_value()) {
    SIFTDB_ASSIGN_OR_RETURN(since, open.db->OldestSequence());
  }
  return PrintChanges(*open.db, *since, {.sync = !takes_unsynced}, follows, spelling.hex, out);
}

absl::Status RunHistory(Parser parse, Output& out) {
  DatabaseOperand database;
  std::optional<uint64_t> bytes;
  std::optional<std::chrono::milliseconds> age;
  bool turns_off = false;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"history",
             "Show or set how far back the changes reach",
             {database.Describe()},
             "The options replace both bounds, and create the database if there is none.\n\n"
             "Example:\n  kvtool history fruit --bytes 1GB --age 7d",
             {ValueOption("--bytes", "SIZE", "Keep this much of the logs", ParseBytes, &bytes),
              ValueOption("--age", "TIME", "Keep logs this long, as 90s, 7d or forever",
                          ParseTimeToLive, &age),
              Flag("--off", "Keep none", &turns_off), JsonFlag(&spelling)}}));
  if (turns_off && (bytes || age)) return absl::InvalidArgumentError("--off takes no bounds");
  if (turns_off || bytes || age) {
    SIFTDB_ASSIGN_OR_RETURN(Options options,
                            database.StoredOptions(DatabaseOperand::IfMissing::kCreate));
    options.history_bytes = bytes.value_or(0);
    options.history_age = age.value_or(std::chrono::milliseconds());
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(database.path(), options));
    return db->Close();
  }
  SIFTDB_ASSIGN_OR_RETURN(const Options options,
                          database.StoredOptions(DatabaseOperand::IfMissing::kFail));
  SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, database.OpenReadOnly());
  SIFTDB_ASSIGN_OR_RETURN(const SequenceNumber oldest, open.db->OldestSequence());
  Report report;
  report.AddTable("history",
                  {{{"oldest", Cell::Ordinal(static_cast<uint64_t>(oldest))},
                    {"last", Cell::Ordinal(static_cast<uint64_t>(open.db->LastSequence()))},
                    {"bytes", Cell::Bytes(options.history_bytes)},
                    {"age_ms", Cell::TimeToLive(options.history_age)}}});
  report.Print(spelling, out);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
