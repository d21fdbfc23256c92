#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "bindings/c/filter_handle.h"

using siftdb::BloomFilter;
using siftdb::CountingBloomFilter;
using siftdb::CuckooFilter;
using siftdb::RibbonFilter;
using siftdb::ScalableBloomFilter;
using siftdb::c::Bytes;
using siftdb::c::GuardedBytes;
using siftdb::c::GuardedResult;
using siftdb::c::HandleFor;
using siftdb::c::Keys;
using siftdb::c::Required;

namespace {

template <typename Kind>
absl::StatusOr<siftdb_filter*> Keep(absl::StatusOr<Kind> made) {
  if (!made.ok()) return made.status();
  return new siftdb_filter{std::make_unique<Kind>(*std::move(made))};
}

// Calls `call` with a tag of the class that `kind` stands for.
template <typename Result, typename Call>
absl::StatusOr<Result> ForKind(siftdb_filter_kind kind, Call call) {
  switch (kind) {
    case SIFTDB_FILTER_BLOOM:
      return call(std::type_identity<BloomFilter>());
    case SIFTDB_FILTER_COUNTING:
      return call(std::type_identity<CountingBloomFilter>());
    case SIFTDB_FILTER_CUCKOO:
      return call(std::type_identity<CuckooFilter>());
    case SIFTDB_FILTER_SCALABLE:
      return call(std::type_identity<ScalableBloomFilter>());
    case SIFTDB_FILTER_RIBBON:
      return call(std::type_identity<RibbonFilter>());
    default:
      return absl::InvalidArgumentError(absl::StrCat(kind, " is no kind of filter"));
  }
}

}  // namespace

siftdb_error* siftdb_filter_new(siftdb_filter_kind kind, uint64_t capacity, double rate,
                                uint64_t seed, siftdb_filter** filter) {
  const auto create = [&]<typename Kind>(std::type_identity<Kind>) {
    if constexpr (std::is_same_v<Kind, RibbonFilter>) {
      return absl::InvalidArgumentError(
          "a ribbon filter needs its keys: call siftdb_filter_build_ribbon");
    } else {
      return Keep(Kind::Create(capacity, rate, seed));
    }
  };
  return GuardedResult(filter, "filter", [&] { return ForKind<siftdb_filter*>(kind, create); });
}

siftdb_error* siftdb_filter_build_ribbon(size_t count, const char* const* keys,
                                         const size_t* key_sizes, double rate, uint64_t seed,
                                         siftdb_filter** filter) {
  return GuardedResult(filter, "filter", [&] {
    return Keep(RibbonFilter::Build(Keys(count, keys, key_sizes), rate, seed));
  });
}

siftdb_error* siftdb_filter_new_with_bits(uint64_t capacity, double bits_per_key, uint64_t seed,
                                          siftdb_filter** filter) {
  return GuardedResult(filter, "filter", [&] {
    return Keep(BloomFilter::CreateWithBitsPerKey(capacity, bits_per_key, seed));
  });
}

siftdb_error* siftdb_filter_build_ribbon_with_bits(size_t count, const char* const* keys,
                                                   const size_t* key_sizes, double bits_per_key,
                                                   uint64_t seed, siftdb_filter** filter) {
  return GuardedResult(filter, "filter", [&] {
    return Keep(
        RibbonFilter::BuildWithBitsPerKey(Keys(count, keys, key_sizes), bits_per_key, seed));
  });
}

siftdb_error* siftdb_filter_bytes_for(siftdb_filter_kind kind, uint64_t capacity, double rate,
                                      size_t* bytes) {
  const auto measure = [&]<typename Kind>(std::type_identity<Kind>) {
    return Kind::BytesFor(capacity, rate);
  };
  return GuardedResult(bytes, "bytes", [&] { return ForKind<size_t>(kind, measure); });
}

siftdb_error* siftdb_filter_to_bloom(const siftdb_filter* filter, siftdb_filter** bloom) {
  return GuardedResult(bloom, "bloom", [&] {
    return Keep(Required(filter, "filter")
                    .With<absl::StatusOr<BloomFilter>, CountingBloomFilter>(
                        "be converted", std::mem_fn(&CountingBloomFilter::ToBloomFilter)));
  });
}

siftdb_error* siftdb_filter_load(const char* bytes, size_t size, siftdb_filter** filter) {
  return GuardedResult(filter, "filter", [&] {
    return HandleFor<siftdb_filter>(siftdb::Filter::Load(Bytes(bytes, size, "bytes")));
  });
}

siftdb_error* siftdb_filter_save(const siftdb_filter* filter, char** bytes, size_t* size) {
  return GuardedBytes(bytes, "bytes", size, "size", [&] {
    return absl::StatusOr<std::string>(Required(filter, "filter").value->Save());
  });
}

void siftdb_filter_free(siftdb_filter* filter) { delete filter; }
