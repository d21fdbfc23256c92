#include <cmath>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/kinds.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"

namespace siftdb::tools {
namespace {

bool Fits(const StandaloneKind& kind, uint64_t keys, double rate, uint64_t memory) {
  const absl::StatusOr<size_t> bytes = kind.bytes_for(keys, rate);
  return bytes.ok() && *bytes <= memory;
}

// These two bisect. If nothing fits, they give what comes closest.
uint64_t MostKeys(const StandaloneKind& kind, double rate, uint64_t memory) {
  uint64_t most = 1;
  for (uint64_t step = Filter::kMaxKeys; step > 0; step /= 2) {
    if (Fits(kind, most + step, rate, memory)) most += step;
  }
  return most;
}

double LeastRate(const StandaloneKind& kind, uint64_t keys, uint64_t memory) {
  double too_low = Filter::kMinRate;
  double least = 0.9;
  while (least / too_low > 1.00001) {
    const double rate = std::sqrt(too_low * least);
    (Fits(kind, keys, rate, memory) ? least : too_low) = rate;
  }
  return least;
}

}  // namespace

absl::Status RunFilterSize(Parser parse, Output& out) {
  StandaloneKind kind = DefaultKind();
  std::optional<uint64_t> keys;
  std::optional<double> rate;
  std::optional<uint64_t> memory;
  Spelling spelling;
  SIFTDB_RETURN_IF_ERROR(
      parse({"filter size",
             "Work out keys, rate or memory from the other two",
             {},
             "The figures are those of siftdb's filters, not of the textbook's formula. For a\n"
             "scalable filter they are of its first layer.\n\n"
             "Example:\n  kvtool filter size --keys 1e6 --fpr 1%",
             {ValueOption("--keys", "N", "How many keys", ParseCount, &keys), RateOption(&rate),
              ValueOption("--memory", "BYTES", "As 4096, 1.5MB or 64MiB", ParseBytes, &memory),
              KindOption(&kind), JsonFlag(&spelling)}}));

  if (int{keys.has_value()} + int{rate.has_value()} + int{memory.has_value()} != 2)
    return absl::InvalidArgumentError("give exactly two of --keys, --fpr and --memory");
  if (!rate) rate = LeastRate(kind, *keys, *memory);
  if (!keys) keys = MostKeys(kind, *rate, *memory);
  SIFTDB_ASSIGN_OR_RETURN(const size_t bytes, kind.bytes_for(*keys, *rate));
  if (memory && bytes > *memory) {
    return absl::InvalidArgumentError(
        absl::StrCat("too little memory: the smallest such filter takes ", bytes, " bytes"));
  }
  Report report;
  report.AddSection("", {{"kind", Cell::Text(kind.name)},
                         {"keys", Cell::Count(keys)},
                         {"rate", Cell::Share(*rate)},
                         {"bytes", Cell::Bytes(bytes)},
                         {"bits_per_key", Cell::BitsPerKey(bytes, *keys)}});
  report.Print(spelling, out);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
