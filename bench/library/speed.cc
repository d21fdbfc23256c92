// Times the library's filters beside a textbook Bloom filter and libbloom, all made for 1%.
//
// They take turns in one process, so that a noisy moment hits them all, and each figure is the
// median of its turns. Keys are 16 bytes, and the times include hashing them.

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/compare/timing.h"
#include "bench/library/rivals.h"
#include "bench/support/arithmetic.h"
#include "bench/support/check.h"
#include "bench/support/flags.h"
#include "bench/support/system.h"
#include "siftdb/filter.h"

namespace siftdb::bench {
namespace {

constexpr double kRate = 0.01;
constexpr size_t kKeyBytes = 16;
constexpr size_t kBatchKeys = 1024;
constexpr size_t kTurns = 15;

using Keys = std::span<const std::string_view>;
// Returns how many of the keys pass.
using Query = std::function<size_t(Keys)>;

struct Contender {
  std::string name;
  size_t size_bytes;
  Nanoseconds filling;
  Query singly;
  Query in_batches;  // if it can
};

template <typename AnyFilter>
Contender Enter(std::string name, const std::shared_ptr<AnyFilter>& filter, Nanoseconds filling) {
  Contender contender = {std::move(name), filter->size_bytes(), filling, {}, {}};
  contender.singly = [filter](Keys keys) {
    size_t passed = 0;
    for (const std::string_view key : keys) passed += filter->MayContain(key) ? 1 : 0;
    return passed;
  };
  if constexpr (std::derived_from<AnyFilter, Filter>) {
    contender.in_batches = [filter](Keys keys) {
      size_t passed = 0;
      for (size_t first = 0; first < keys.size(); first += kBatchKeys) {
        const Keys batch = keys.subspan(first, std::min(kBatchKeys, keys.size() - first));
        for (const bool passes : filter->MayContainBatch(batch)) passed += passes ? 1 : 0;
      }
      return passed;
    };
  }
  return contender;
}

// A failed add shows later, as a denied key.
template <typename AnyFilter>
Contender Fill(std::string name, const std::shared_ptr<AnyFilter>& filter, Keys keys) {
  const Stopwatch watch;
  for (const std::string_view key : keys) static_cast<void>(filter->Add(key));
  return Enter(std::move(name), filter, watch.Elapsed());
}

template <typename AnyFilter>
std::shared_ptr<AnyFilter> Share(absl::StatusOr<AnyFilter> filter) {
  return std::make_shared<AnyFilter>(ValueOrFail(std::move(filter)));
}

Contender FillExclusively(Keys keys) {
  const auto filter = Share(BloomFilter::Create(keys.size(), kRate));
  const Stopwatch watch;
  for (const std::string_view key : keys) filter->AddExclusive(key);
  return Enter("BloomFilter, AddExclusive", filter, watch.Elapsed());
}

std::vector<Contender> MakeContenders(Keys keys) {
  const size_t count = keys.size();
  std::vector<Contender> all = {
      Fill("textbook", std::make_shared<TextbookBloom>(count, kRate), keys),
#ifdef SIFTDB_HAVE_LIBBLOOM
      Fill("libbloom", std::make_shared<Libbloom>(count, kRate), keys),
#endif
      Fill("BloomFilter", Share(BloomFilter::Create(count, kRate)), keys),
      FillExclusively(keys),
      Fill("CountingBloomFilter", Share(CountingBloomFilter::Create(count, kRate)), keys),
      Fill("CuckooFilter", Share(CuckooFilter::Create(count, kRate)), keys),
      Fill("ScalableBloomFilter", Share(ScalableBloomFilter::Create(count / 1000, kRate)), keys)};
  const Stopwatch watch;
  const auto ribbon = Share(RibbonFilter::Build(keys, kRate));
  all.push_back(Enter("RibbonFilter", ribbon, watch.Elapsed()));
  return all;
}

// One way of asking one filter, over its turns.
class Timing {
 public:
  void Run(const Query& query, Keys keys) {
    if (!query) return;
    const Stopwatch watch;
    passed_ += query(keys);
    times_.push_back(watch.Elapsed() / keys.size());
  }

  size_t passed() const { return passed_; }

  std::string Median() const {
    return times_.empty() ? "" : absl::StrFormat("%.1f", Percentile(times_, 0.5).count());
  }

 private:
  std::vector<Nanoseconds> times_;
  size_t passed_ = 0;
};

struct Timings {
  Timing absent, absent_in_batches, present, present_in_batches;
};

void Compare(Keys stored, Keys absent) {
  const std::vector<Contender> contenders = MakeContenders(stored);
  std::vector<Timings> timings(contenders.size());
  const size_t turn_keys = stored.size() / kTurns;
  for (size_t turn = 0; turn < kTurns; ++turn) {
    const auto share = [&](Keys keys, size_t ahead = 0) {
      return keys.subspan((turn + ahead) % kTurns * turn_keys, turn_keys);
    };
    for (size_t i = 0; i < contenders.size(); ++i) {
      // Untimed, to bring the filter back into the cache that the others took.
      contenders[i].singly(share(stored, 1));
      timings[i].absent.Run(contenders[i].singly, share(absent));
      timings[i].absent_in_batches.Run(contenders[i].in_batches, share(absent, 1));
      timings[i].present.Run(contenders[i].singly, share(stored));
      timings[i].present_in_batches.Run(contenders[i].in_batches, share(stored, 2));
    }
  }

  absl::PrintF("%d keys, ns per key, on %s\n\n", stored.size(), CpuModel());
  absl::PrintF(
      "| Filter | Bits a key | Rate | Add | Absent | in batches | Present | in batches |\n");
  absl::PrintF("|---|--:|--:|--:|--:|--:|--:|--:|\n");
  const size_t asked = turn_keys * kTurns;
  for (size_t i = 0; i < contenders.size(); ++i) {
    const Contender& contender = contenders[i];
    Timings& timing = timings[i];
    if (timing.present.passed() != asked) Fail(contender.name, " denied a key that it holds");
    if (contender.in_batches && (timing.present_in_batches.passed() != asked ||
                                 timing.absent_in_batches.passed() != timing.absent.passed())) {
      Fail(contender.name, " answers differently in batches");
    }
    absl::PrintF("| %s | %.2f | %.3f%% | %.1f | %s | %s | %s | %s |\n", contender.name,
                 Per(8 * contender.size_bytes, stored.size()),
                 100 * Per(timing.absent.passed(), asked),
                 Per(contender.filling.count(), stored.size()), timing.absent.Median(),
                 timing.absent_in_batches.Median(), timing.present.Median(),
                 timing.present_in_batches.Median());
  }
}

void CompareOnNumbers(size_t count) {
  std::string text;
  for (size_t i = 0; i < 2 * count; ++i) absl::StrAppendFormat(&text, "%0*d", int{kKeyBytes}, i);
  std::vector<std::string_view> keys;
  for (size_t at = 0; at < text.size(); at += kKeyBytes) keys.emplace_back(&text[at], kKeyBytes);
  Compare(Keys(keys).first(count), Keys(keys).last(count));
}

}  // namespace
}  // namespace siftdb::bench

int main(int argc, char** argv) {
  const auto settings = siftdb::bench::ParseFlags(argc, argv, "filter_speed [--keys=COUNT]");
  siftdb::bench::CompareOnNumbers(settings.keys);
}
