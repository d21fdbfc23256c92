// The standalone filters. A call on one that exists keeps the GIL: none can wait, and the GIL is
// what lets threads share a filter.

#include <nanobind/stl/unique_ptr.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/errors.h"
#include "bindings/python/native/keys.h"
#include "bindings/python/native/module.h"
#include "siftdb/filter.h"

namespace siftdb::python {
namespace {

FilterKey Hashed(nb::handle key) { return *Bytes(key, "key"); }

// Collects the keys of a Ribbon filter in eight bytes each.
struct RibbonKeys {
  void Add(const Keys& keys) {
    hashes.insert(hashes.end(), keys.views().begin(), keys.views().end());
  }

  RibbonFilter Build(double rate, uint64_t seed) const {
    return Unwrap(WithoutGil([&] { return RibbonFilter::Build(hashes, rate, seed); }));
  }

  std::vector<FilterKey> hashes;
};

std::unique_ptr<Filter> LoadFilter(nb::handle object) {
  const Bytes saved(object, "saved filter");
  return Unwrap(WithoutGil([&] { return Filter::Load(*saved); }));
}

void BindBase(nb::module_& module) {
  nb::class_<Filter>(module, "Filter")
      .def_static("load", LoadFilter, kAny)
      .def(
          "contains",
          [](const Filter& filter, nb::handle key) { return filter.MayContain(Hashed(key)); }, kAny)
      .def("contains_many",
           [](const Filter& filter, const Keys& keys) {
             return ToFlags(filter.MayContainBatch(keys.views()));
           })
      .def("save", [](const Filter& filter) { return ToBytes(filter.Save()); })
      .def("kind", [](const Filter& filter) { return ToText(filter.kind()); })
      .def("estimated_count", &Filter::EstimatedCount)
      .def("expected_rate", &Filter::ExpectedRate)
      .def("capacity", &Filter::capacity)
      .def("size_bytes", &Filter::size_bytes)
      .def("seed", &Filter::seed);
}

// Lets a call that cannot fail be bound like one that can.
template <typename T>
T Checked(T result) {
  return result;
}
template <typename T>
T Checked(absl::StatusOr<T> result) {
  return Unwrap(std::move(result));
}

template <typename Kind, typename Result>
auto OfKey(Result (Kind::*call)(FilterKey)) {
  return [call](Kind& filter, nb::handle key) { return Checked((filter.*call)(Hashed(key))); };
}

template <typename Kind>
auto AddKeys(Kind& filter, const Keys& keys) {
  return Checked(filter.AddBatch(keys.views()));
}

template <typename Kind>
int CountKey(const Kind& filter, nb::handle key) {
  return filter.Count(Hashed(key));
}

template <typename Kind>
nb::class_<Kind, Filter> BindChanging(nb::module_& module, const char* name) {
  const auto create = [](uint64_t capacity, double rate, uint64_t seed) {
    return Unwrap(WithoutGil([&] { return Kind::Create(capacity, rate, seed); }));
  };
  return nb::class_<Kind, Filter>(module, name)
      .def_static("create", create)
      .def("clear", &Kind::Clear);
}

}  // namespace

void BindFilters(nb::module_& module) {
  BindBase(module);
  BindChanging<BloomFilter>(module, "BloomFilter")
      .def("add", OfKey(&BloomFilter::AddExclusive), kAny)
      .def("add_many", AddKeys<BloomFilter>)
      .def("merge", [](BloomFilter& to, const BloomFilter& from) { Unwrap(to.Merge(from)); });
  BindChanging<CountingBloomFilter>(module, "CountingBloomFilter")
      .def("add", OfKey(&CountingBloomFilter::Add), kAny)
      .def("add_many", AddKeys<CountingBloomFilter>)
      .def("remove", OfKey(&CountingBloomFilter::Remove), kAny)
      .def("count", CountKey<CountingBloomFilter>, kAny);
  BindChanging<ScalableBloomFilter>(module, "ScalableBloomFilter")
      .def("add", OfKey(&ScalableBloomFilter::Add), kAny)
      .def("add_many", AddKeys<ScalableBloomFilter>);
  BindChanging<CuckooFilter>(module, "CuckooFilter")
      .def(
          "add", [](CuckooFilter& filter, nb::handle key) { Unwrap(filter.Add(Hashed(key))); },
          kAny)
      .def("add_if_absent", OfKey(&CuckooFilter::AddIfAbsent), kAny)
      .def("remove", OfKey(&CuckooFilter::Remove), kAny)
      .def("count", CountKey<CuckooFilter>, kAny);
  const nb::class_<RibbonFilter, Filter> ribbon(module, "RibbonFilter");
  nb::class_<RibbonKeys>(module, "RibbonKeys")
      .def(nb::init<>())
      .def("add", &RibbonKeys::Add)
      .def("build", &RibbonKeys::Build);
}

}  // namespace siftdb::python
