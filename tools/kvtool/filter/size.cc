#include <cmath>

#include "absl/strings/str_cat.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/kinds.h"
#include "tools/kvtool/options.h"
#include "tools/report/report.h"
#include "util/base/status.h"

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

class FilterSizeCommand final : public Command {
 public:
  Usage Describe() override {
    return {"filter size",
            "Work out keys, rate or memory from the other two",
            {},
            "The figures are those of siftdb's filters, not of the textbook's formula. For a\n"
            "scalable filter they are of its first layer.\n\n"
            "Example:\n  kvtool filter size --keys 1e6 --fpr 1%",
            {ValueOption("--keys", "N", "How many keys", ParseCount, &keys_), RateOption(&rate_),
             ValueOption("--memory", "BYTES", "As 4096, 1.5MB or 64MiB", ParseBytes, &memory_),
             KindOption(&kind_), JsonFlag(&spelling_)}};
  }

  absl::Status Run(Output& out) override {
    if (keys_ && rate_ && !memory_) return Print(*keys_, *rate_, out);
    if (keys_ && !rate_ && memory_) return Print(*keys_, LeastRate(kind_, *keys_, *memory_), out);
    if (!keys_ && rate_ && memory_) return Print(MostKeys(kind_, *rate_, *memory_), *rate_, out);
    return absl::InvalidArgumentError("give exactly two of --keys, --fpr and --memory");
  }

 private:
  absl::Status Print(uint64_t keys, double rate, Output& out) const {
    SIFTDB_ASSIGN_OR_RETURN(const size_t bytes, kind_.bytes_for(keys, rate));
    if (memory_ && bytes > *memory_) {
      return absl::InvalidArgumentError(
          absl::StrCat("too little memory: the smallest such filter takes ", bytes, " bytes"));
    }
    Report report;
    report.AddSection("", {{"kind", Cell::Text(kind_.name)},
                           {"keys", Cell::Count(keys)},
                           {"rate", Cell::Share(rate)},
                           {"bytes", Cell::Bytes(bytes)},
                           {"bits_per_key", Cell::BitsPerKey(bytes, keys)}});
    report.Print(spelling_, out);
    return absl::OkStatus();
  }

  StandaloneKind kind_ = DefaultKind();
  std::optional<uint64_t> keys_;
  std::optional<double> rate_;
  std::optional<uint64_t> memory_;
  Spelling spelling_;
};

}  // namespace

std::unique_ptr<Command> NewFilterSizeCommand() { return std::make_unique<FilterSizeCommand>(); }

}  // namespace siftdb::tools
