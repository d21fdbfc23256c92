#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/c/filter_handle.h"

using siftdb::BloomFilter;
using siftdb::CountingBloomFilter;
using siftdb::CuckooFilter;
using siftdb::RibbonFilter;
using siftdb::ScalableBloomFilter;
using siftdb::c::Bytes;
using siftdb::c::ClearResult;
using siftdb::c::Guarded;
using siftdb::c::GuardedFlags;
using siftdb::c::GuardedResult;
using siftdb::c::Keys;
using siftdb::c::Required;

namespace {

using Answer = absl::StatusOr<bool>;

Answer AddKey(siftdb_filter& filter, siftdb::FilterKey key) {
  if (auto* cuckoo = filter.As<CuckooFilter>()) {
    const bool is_new = !cuckoo->MayContain(key);
    const absl::Status added = cuckoo->Add(key);
    return added.ok() ? Answer(is_new) : added;
  }
  return filter.With<Answer, BloomFilter, CountingBloomFilter, ScalableBloomFilter>(
      "take more keys", [&](auto& known) { return known.Add(key); });
}

absl::StatusOr<size_t> AddKeys(siftdb_filter& filter, const std::vector<std::string_view>& keys) {
  if (filter.As<CuckooFilter>() == nullptr) {
    return filter
        .With<absl::StatusOr<size_t>, BloomFilter, CountingBloomFilter, ScalableBloomFilter>(
            "take more keys", [&](auto& known) { return known.AddBatch(keys); });
  }
  size_t new_keys = 0;
  for (const std::string_view key : keys) {
    const Answer is_new = AddKey(filter, key);
    if (!is_new.ok()) return is_new.status();
    new_keys += *is_new;
  }
  return new_keys;
}

// `GuardedResult` for a call on `filter` whose result may be unwanted.
template <typename T, typename Change>
siftdb_error* ChangeFilter(siftdb_filter* filter, T* result, Change change) {
  T unwanted;
  return GuardedResult(result != nullptr ? result : &unwanted, "",
                       [&] { return change(Required(filter, "filter")); });
}

}  // namespace

siftdb_error* siftdb_filter_add(siftdb_filter* filter, const char* key, size_t key_size,
                                bool* was_new) {
  return ChangeFilter(filter, was_new,
                      [&](siftdb_filter& any) { return AddKey(any, Bytes(key, key_size, "key")); });
}

siftdb_error* siftdb_filter_add_batch(siftdb_filter* filter, size_t count, const char* const* keys,
                                      const size_t* key_sizes, size_t* new_keys) {
  return ChangeFilter(filter, new_keys, [&](siftdb_filter& any) {
    return AddKeys(any, Keys(count, keys, key_sizes));
  });
}

siftdb_error* siftdb_filter_add_exclusive(siftdb_filter* filter, const char* key, size_t key_size,
                                          bool* was_new) {
  return ChangeFilter(filter, was_new, [&](siftdb_filter& any) {
    return any.With<Answer, BloomFilter>("add exclusively", [&](auto& known) {
      return known.AddExclusive(Bytes(key, key_size, "key"));
    });
  });
}

siftdb_error* siftdb_filter_add_if_absent(siftdb_filter* filter, const char* key, size_t key_size,
                                          bool* was_new) {
  return ChangeFilter(filter, was_new, [&](siftdb_filter& any) {
    return any.With<Answer, CuckooFilter>("add only if absent", [&](auto& known) {
      return known.AddIfAbsent(Bytes(key, key_size, "key"));
    });
  });
}

siftdb_error* siftdb_filter_remove(siftdb_filter* filter, const char* key, size_t key_size,
                                   bool* removed) {
  return ChangeFilter(filter, removed, [&](siftdb_filter& any) {
    return any.With<Answer, CountingBloomFilter, CuckooFilter>(
        "remove keys", [&](auto& known) { return known.Remove(Bytes(key, key_size, "key")); });
  });
}

siftdb_error* siftdb_filter_merge(siftdb_filter* filter, const siftdb_filter* other) {
  return Guarded([&] {
    auto* const into = Required(filter, "filter").As<BloomFilter>();
    const auto* const from = Required(other, "other").As<BloomFilter>();
    if (into != nullptr && from != nullptr) return into->Merge(*from);
    return (into == nullptr ? filter : other)->Lacks("be merged");
  });
}

bool siftdb_filter_can_merge(const siftdb_filter* filter, const siftdb_filter* other) {
  const auto* const into = filter->As<BloomFilter>();
  const auto* const from = other->As<BloomFilter>();
  return into != nullptr && from != nullptr && into->IsCompatible(*from);
}

siftdb_error* siftdb_filter_clear(siftdb_filter* filter) {
  const auto clear = [](auto& known) {
    known.Clear();
    return absl::OkStatus();
  };
  return Guarded([&] {
    return Required(filter, "filter")
        .With<absl::Status, BloomFilter, CountingBloomFilter, CuckooFilter, ScalableBloomFilter>(
            "be cleared", clear);
  });
}

bool siftdb_filter_may_contain(const siftdb_filter* filter, const char* key, size_t key_size) {
  return filter->value->MayContain(std::string_view(key, key_size));
}

siftdb_error* siftdb_filter_may_contain_batch(const siftdb_filter* filter, size_t count,
                                              const char* const* keys, const size_t* key_sizes,
                                              bool* answers) {
  return GuardedFlags(answers, count, "answers", [&] {
    return Required(filter, "filter").value->MayContainBatch(Keys(count, keys, key_sizes));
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

uint64_t siftdb_filter_seed(const siftdb_filter* filter) { return filter->value->seed(); }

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

siftdb_error* siftdb_filter_count(const siftdb_filter* filter, const char* key, size_t key_size,
                                  int* count) {
  return GuardedResult(count, "count", [&] {
    return Required(filter, "filter")
        .With<absl::StatusOr<int>, CountingBloomFilter, CuckooFilter>(
            "count a key", [&](auto& known) { return known.Count(Bytes(key, key_size, "key")); });
  });
}

siftdb_error* siftdb_filter_load_factor(const siftdb_filter* filter, double* share) {
  return GuardedResult(share, "share", [&] {
    return Required(filter, "filter")
        .With<absl::StatusOr<double>, CuckooFilter>("count its slots",
                                                    std::mem_fn(&CuckooFilter::load_factor));
  });
}

siftdb_error* siftdb_filter_layer_count(const siftdb_filter* filter, int* count) {
  return GuardedResult(count, "count", [&] {
    return Required(filter, "filter")
        .With<absl::StatusOr<int>, ScalableBloomFilter>(
            "count its layers", std::mem_fn(&ScalableBloomFilter::layer_count));
  });
}
