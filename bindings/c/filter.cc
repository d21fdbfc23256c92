#include "siftdb/filter.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "bindings/c/boundary.h"

using siftdb::BloomFilter;
using siftdb::CountingBloomFilter;
using siftdb::CuckooFilter;
using siftdb::RibbonFilter;
using siftdb::ScalableBloomFilter;
using siftdb::c::Bytes;
using siftdb::c::ClearResult;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::Required;

struct siftdb_filter {
  // Null for another kind.
  template <typename Kind>
  Kind* As() const {
    return value->kind() == Kind::kKind ? static_cast<Kind*>(value.get()) : nullptr;
  }

  absl::Status Lacks(const char* ability) const {
    return absl::InvalidArgumentError(
        absl::StrCat("a ", std::string(value->kind()), " filter cannot ", ability));
  }

  std::unique_ptr<siftdb::Filter> value;
};

namespace {

template <typename Kind>
absl::StatusOr<siftdb_filter*> Keep(absl::StatusOr<Kind> made) {
  if (!made.ok()) return made.status();
  return new siftdb_filter{std::make_unique<Kind>(*std::move(made))};
}

absl::StatusOr<bool> AddKey(siftdb_filter& filter, siftdb::FilterKey key) {
  if (auto* bloom = filter.As<BloomFilter>()) return bloom->Add(key);
  if (auto* counting = filter.As<CountingBloomFilter>()) return counting->Add(key);
  if (auto* scalable = filter.As<ScalableBloomFilter>()) return scalable->Add(key);
  if (auto* cuckoo = filter.As<CuckooFilter>()) {
    const bool is_new = !cuckoo->MayContain(key);
    if (absl::Status added = cuckoo->Add(key); !added.ok()) return added;
    return is_new;
  }
  return filter.Lacks("take more keys");
}

absl::StatusOr<bool> RemoveKey(siftdb_filter& filter, siftdb::FilterKey key) {
  if (auto* counting = filter.As<CountingBloomFilter>()) return counting->Remove(key);
  if (auto* cuckoo = filter.As<CuckooFilter>()) return cuckoo->Remove(key);
  return filter.Lacks("remove keys");
}

siftdb_error* ChangeKey(absl::StatusOr<bool> (*change)(siftdb_filter&, siftdb::FilterKey),
                        siftdb_filter* filter, const char* key, size_t key_size, bool* answer) {
  ClearResult(answer);
  return Guarded([&] {
    const auto outcome = change(Required(filter, "filter"), Bytes(key, key_size, "key"));
    if (outcome.ok() && answer != nullptr) *answer = *outcome;
    return outcome.status();
  });
}

template <typename Kind>
bool ClearAs(siftdb_filter& filter) {
  Kind* const known = filter.As<Kind>();
  if (known != nullptr) known->Clear();
  return known != nullptr;
}

}  // namespace

siftdb_error* siftdb_filter_new(siftdb_filter_kind kind, uint64_t capacity, double rate,
                                uint64_t seed, siftdb_filter** filter) {
  return GuardedResult(filter, "filter", [&]() -> absl::StatusOr<siftdb_filter*> {
    switch (kind) {
      case SIFTDB_FILTER_BLOOM:
        return Keep(BloomFilter::Create(capacity, rate, seed));
      case SIFTDB_FILTER_COUNTING:
        return Keep(CountingBloomFilter::Create(capacity, rate, seed));
      case SIFTDB_FILTER_CUCKOO:
        return Keep(CuckooFilter::Create(capacity, rate, seed));
      case SIFTDB_FILTER_SCALABLE:
        return Keep(ScalableBloomFilter::Create(capacity, rate, seed));
      case SIFTDB_FILTER_RIBBON:
        return absl::InvalidArgumentError(
            "a ribbon filter needs its keys: call siftdb_filter_build_ribbon");
      default:
        return absl::InvalidArgumentError(absl::StrCat(kind, " is no kind of filter"));
    }
  });
}

siftdb_error* siftdb_filter_build_ribbon(size_t count, const char* const* keys,
                                         const size_t* key_sizes, double rate, uint64_t seed,
                                         siftdb_filter** filter) {
  return GuardedResult(filter, "filter", [&] {
    return Keep(RibbonFilter::Build(siftdb::c::Keys(count, keys, key_sizes), rate, seed));
  });
}

siftdb_error* siftdb_filter_load(const char* bytes, size_t size, siftdb_filter** filter) {
  return GuardedResult(filter, "filter", [&] {
    return siftdb::c::HandleFor<siftdb_filter>(siftdb::Filter::Load(Bytes(bytes, size, "bytes")));
  });
}

siftdb_error* siftdb_filter_save(const siftdb_filter* filter, char** bytes, size_t* size) {
  ClearResult(bytes);
  ClearResult(size);
  return Guarded([&] {
    char*& copy = Required(bytes, "bytes");
    size_t& copy_size = Required(size, "size");
    const std::string saved = Required(filter, "filter").value->Save();
    copy = siftdb::c::CopyForCaller(saved).release();
    copy_size = saved.size();
  });
}

void siftdb_filter_free(siftdb_filter* filter) { delete filter; }

siftdb_error* siftdb_filter_add(siftdb_filter* filter, const char* key, size_t key_size,
                                bool* was_new) {
  return ChangeKey(AddKey, filter, key, key_size, was_new);
}

siftdb_error* siftdb_filter_remove(siftdb_filter* filter, const char* key, size_t key_size,
                                   bool* removed) {
  return ChangeKey(RemoveKey, filter, key, key_size, removed);
}

siftdb_error* siftdb_filter_merge(siftdb_filter* filter, const siftdb_filter* other) {
  return Guarded([&] {
    auto* const into = Required(filter, "filter").As<BloomFilter>();
    const auto* const from = Required(other, "other").As<BloomFilter>();
    if (into != nullptr && from != nullptr) return into->Merge(*from);
    return (into == nullptr ? filter : other)->Lacks("be merged");
  });
}

siftdb_error* siftdb_filter_clear(siftdb_filter* filter) {
  return Guarded([&] {
    siftdb_filter& any = Required(filter, "filter");
    const bool cleared = ClearAs<BloomFilter>(any) || ClearAs<CountingBloomFilter>(any) ||
                         ClearAs<CuckooFilter>(any) || ClearAs<ScalableBloomFilter>(any);
    return cleared ? absl::OkStatus() : any.Lacks("be cleared");
  });
}

bool siftdb_filter_may_contain(const siftdb_filter* filter, const char* key, size_t key_size) {
  return filter->value->MayContain(std::string_view(key, key_size));
}

siftdb_error* siftdb_filter_may_contain_batch(const siftdb_filter* filter, size_t count,
                                              const char* const* keys, const size_t* key_sizes,
                                              bool* answers) {
  ClearResult(answers, count);
  return Guarded([&] {
    const auto results = siftdb::c::Array(answers, count, "answers");
    const siftdb::Filter& any = *Required(filter, "filter").value;
    std::ranges::copy(any.MayContainBatch(siftdb::c::Keys(count, keys, key_sizes)),
                      results.begin());
  });
}

siftdb_filter_kind siftdb_filter_get_kind(const siftdb_filter* filter) {
  // In the order of their numbers.
  constexpr std::array kKinds = {BloomFilter::kKind, CountingBloomFilter::kKind,
                                 CuckooFilter::kKind, ScalableBloomFilter::kKind,
                                 RibbonFilter::kKind};
  return static_cast<siftdb_filter_kind>(std::ranges::find(kKinds, filter->value->kind()) -
                                         kKinds.begin());
}

uint64_t siftdb_filter_capacity(const siftdb_filter* filter) { return filter->value->capacity(); }

size_t siftdb_filter_size_bytes(const siftdb_filter* filter) { return filter->value->size_bytes(); }

siftdb_error* siftdb_filter_estimate(const siftdb_filter* filter, uint64_t* count, double* rate) {
  ClearResult(count);
  ClearResult(rate);
  return Guarded([&] {
    uint64_t& keys = Required(count, "count");
    double& share = Required(rate, "rate");
    const siftdb::Filter& any = *Required(filter, "filter").value;
    std::tie(keys, share) = std::pair(any.EstimatedCount(), any.ExpectedRate());
  });
}
