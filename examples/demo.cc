// siftdb_demo FILE DB
//
// Stores half the lines of FILE in the new database DB, reopens it, and looks up the other half
// with and without the filters. Exits with 1 on a wrong answer, and with 2 on any other trouble.

#include <algorithm>
#include <chrono>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "siftdb/db.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/input.h"
#include "tools/io/text/output.h"
#include "util/base/status.h"

namespace siftdb::demo {
namespace {

using Clock = std::chrono::steady_clock;
using Keys = std::vector<std::string>;
using tools::Output;

// One more would make the database merge them.
constexpr size_t kTableCount = 3;

bool IsPadded(const std::string& line) { return absl::StripAsciiWhitespace(line) != line; }

// Sorted and without repeats, so that no line can be both stored and absent.
absl::StatusOr<Keys> ReadDistinctLines(const std::string& path, Output& out) {
  SIFTDB_ASSIGN_OR_RETURN(tools::Input file, tools::Input::Open(path));
  Keys lines;
  for (;;) {
    const absl::StatusOr<std::string_view> line = file.ReadKey();
    if (absl::IsOutOfRange(line.status())) {
      out.Complain(absl::StrCat(line.status().message(), "; skipped"));
      continue;
    }
    SIFTDB_RETURN_IF_ERROR(line.status());
    if (line->empty()) break;
    lines.emplace_back(*line);
  }
  if (lines.empty()) return absl::InvalidArgumentError(path + " has no lines to store");
  if (std::ranges::any_of(lines, IsPadded)) {
    out.Complain("some lines start or end with white space, which is kept as part of the key");
  }
  std::ranges::sort(lines);
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return lines;
}

struct Halves {
  Keys stored;
  Keys absent;
};

// Alternate lines are stored, and so are both ends. Each absent line then lies between stored ones,
// where the tables' key ranges cannot rule it out.
Halves Split(Keys sorted) {
  Halves halves;
  if (sorted.size() % 2 == 0 && sorted.size() > 2) std::swap(sorted.end()[-2], sorted.back());
  for (size_t i = 0; i < sorted.size(); ++i) {
    (i % 2 == 0 ? halves.stored : halves.absent).push_back(std::move(sorted[i]));
  }
  return halves;
}

std::string ValueFor(const std::string& key) { return {key.rbegin(), key.rend()}; }

// Deals the keys out like cards, so that the tables overlap as they do after random writes.
absl::Status Store(const Keys& keys, const std::string& directory) {
  SIFTDB_ASSIGN_OR_RETURN(
      const auto db,
      DB::Open(directory, {.error_if_exists = true, .filter_kind = siftdb::FilterKind::kBloom}));
  for (size_t table = 0; table < kTableCount; ++table) {
    for (size_t i = table; i < keys.size(); i += kTableCount) {
      SIFTDB_RETURN_IF_ERROR(db->Put(keys[i], ValueFor(keys[i])));
    }
    SIFTDB_RETURN_IF_ERROR(db->Flush());
  }
  SIFTDB_RETURN_IF_ERROR(db->WaitForCompactions());
  return db->Close();
}

// The cost of looking up some keys.
struct Pass {
  uint64_t lookups = 0;
  double seconds = 0;
  uint64_t blocks_read = 0;
  uint64_t filter_checks = 0;
  uint64_t false_positives = 0;
};

enum class Expect { kFound, kAbsent };

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

absl::StatusOr<Pass> LookUp(DB& db, const Keys& keys, Expect expect, const ReadOptions& options) {
  const Stats before = db.GetStats();
  const Clock::time_point start = Clock::now();
  std::string value;
  for (const std::string& key : keys) {
    absl::Status status = db.Get(key, &value, options);
    if (!status.ok() && !absl::IsNotFound(status)) return status;
    const bool right =
        expect == Expect::kFound ? status.ok() && value == ValueFor(key) : !status.ok();
    if (!right) return absl::DataLossError(absl::StrCat("wrong answer for \"", key, "\""));
  }
  const double seconds = SecondsSince(start);
  const Stats after = db.GetStats();
  return Pass{keys.size(), seconds, after.data_block_reads - before.data_block_reads,
              after.filter_checks - before.filter_checks,
              after.filter_false_positives - before.filter_false_positives};
}

// Zero for a file so small that there was nothing to count.
double Per(double amount, uint64_t count) {
  return count == 0 ? 0 : amount / static_cast<double>(count);
}

void PrintPass(const std::string& name, const Pass& pass, Output& out) {
  out.Format("%-24s%9d%10.1f%11.0f%13d%12.4f\n", name, pass.lookups, pass.seconds * 1e3,
             Per(pass.seconds * 1e9, pass.lookups), pass.blocks_read,
             Per(static_cast<double>(pass.blocks_read), pass.lookups));
}

absl::Status CompareLookups(DB& db, Halves halves, Output& out) {
  std::mt19937 random;
  std::ranges::shuffle(halves.stored, random);
  std::ranges::shuffle(halves.absent, random);
  SIFTDB_ASSIGN_OR_RETURN(const Pass found, LookUp(db, halves.stored, Expect::kFound, {}));
  SIFTDB_ASSIGN_OR_RETURN(const Pass filtered, LookUp(db, halves.absent, Expect::kAbsent, {}));
  SIFTDB_ASSIGN_OR_RETURN(const Pass unfiltered,
                          LookUp(db, halves.absent, Expect::kAbsent, {.use_filters = false}));

  out.Format("\n%-24s%9s%10s%11s%13s%12s\n", "", "lookups", "total ms", "ns/lookup", "blocks read",
             "per lookup");
  PrintPass("stored, with filters", found, out);
  PrintPass("absent, with filters", filtered, out);
  PrintPass("absent, without filters", unfiltered, out);
  out.Print("\nEvery answer was right. The first pass left the blocks in the cache.\n");
  if (filtered.filter_checks > 0) {
    out.Format("False-positive rate: %.3f%% (%d of %d filter checks)\n",
               Per(100 * static_cast<double>(filtered.false_positives), filtered.filter_checks),
               filtered.false_positives, filtered.filter_checks);
  } else {
    out.Print("False-positive rate: unknown, as no absent line lies inside a table's range\n");
  }
  out.Format("Filter probe: %s\n", internal::ToAbsl(db.GetStats().filter_probe));
  return absl::OkStatus();
}

absl::Status Run(const std::string& path, const std::string& directory, Output& out) {
  SIFTDB_ASSIGN_OR_RETURN(Keys lines, ReadDistinctLines(path, out));
  out.Format("Read %d distinct lines, from %s to %s.\n", lines.size(), tools::Quoted(lines.front()),
             tools::Quoted(lines.back()));
  Halves halves = Split(std::move(lines));

  const Clock::time_point start = Clock::now();
  SIFTDB_RETURN_IF_ERROR(Store(halves.stored, directory));
  out.Format("Stored %d of them in %.0f ms.\n", halves.stored.size(), SecondsSince(start) * 1e3);

  SIFTDB_ASSIGN_OR_RETURN(const auto db, DB::Open(directory, {.create_if_missing = false}));
  const Stats stats = db->GetStats();
  out.Format("Reopened the store: %d tables, %d bytes, of which %d are filters.\n", stats.tables,
             stats.table_bytes, stats.filter_bytes);
  SIFTDB_RETURN_IF_ERROR(CompareLookups(*db, std::move(halves), out));
  SIFTDB_RETURN_IF_ERROR(db->Close());
  return out.Finish();
}

}  // namespace
}  // namespace siftdb::demo

int main(int argc, char** argv) {
  siftdb::tools::Output out("siftdb_demo");
  const absl::Status status = argc == 3 ? siftdb::demo::Run(argv[1], argv[2], out)
                                        : absl::InvalidArgumentError("usage: siftdb_demo FILE DB");
  if (status.ok()) return 0;
  out.Complain(status);
  return absl::IsDataLoss(status) ? 1 : 2;
}
