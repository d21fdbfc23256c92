#include "bindings/python/native/options.h"

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/control.h"
#include "bindings/python/native/errors.h"
#include "bindings/python/native/merge.h"
#include "bindings/python/native/module.h"
#include "siftdb/memory_budget.h"
#include "siftdb/merge_operator.h"

namespace siftdb::python {
namespace {

using std::chrono::milliseconds;

struct Option {
  [[noreturn]] void Refuse(const std::string& wanted) const {
    Raise("InvalidArgumentError",
          std::string(name) + " must be " + wanted + ", not " + nb::repr(value).c_str());
  }

  template <typename T>
  T As(const char* wanted) const {
    T result{};
    if (value.is_none() || !nb::try_cast(value, result)) Refuse(wanted);
    return result;
  }

  template <typename T>
  T OneOf(std::initializer_list<std::pair<std::string, T>> choices) const {
    std::string wanted;
    for (const auto& [word, choice] : choices) {
      if (nb::isinstance<nb::str>(value) && nb::str(word.c_str()).equal(value)) return choice;
      wanted += (wanted.empty() ? "one of '" : ", '") + word + "'";
    }
    Refuse(wanted);
  }

  template <typename T>
  void Read(T& number) const {
    number = As<T>(std::is_unsigned_v<T> ? "a whole number, 0 or more" : "a number");
  }
  void Read(bool& flag) const { flag = As<bool>("True or False"); }
  void Read(milliseconds& time) const { time = milliseconds(As<int64_t>("a timedelta")); }
  void Read(char& byte) const {
    const Bytes bytes(value, name);
    if ((*bytes).size() != 1) Refuse("one byte");
    byte = (*bytes).front();
  }
  void Read(Compression& compression) const {
    using enum Compression;
    compression = OneOf<Compression>({{"none", kNone}, {"snappy", kSnappy}, {"zstd", kZstd}});
  }
  void Read(FilterKind& kind) const {
    using enum FilterKind;
    kind = OneOf<FilterKind>({{"auto", kAuto},
                              {"bloom", kBloom},
                              {"ribbon", kRibbon},
                              {"ribbon_in_last_level", kRibbonInLastLevel}});
  }
  // Copies, since nanobind's own shared pointers take the GIL in whichever thread drops them.
  void Read(std::shared_ptr<const MergeOperator>& merge) const {
    merge = As<const SharedMergeOperator*>("a MergeOperator")->shared;
  }
  void Read(std::shared_ptr<MemoryBudget>& budget) const {
    budget = std::make_shared<MemoryBudget>(*As<const MemoryBudget*>("a MemoryBudget"));
  }
  template <typename T>
  void Read(std::optional<T>& optional) const {
    if (!value.is_none()) Read(optional.emplace());
  }
  template <typename T>
  void Read(Setting<T>& setting) const {
    T plain{};
    Read(plain);
    setting = Setting<T>(plain);
  }

  const char* name;
  nb::object value;
};

template <typename T>
void Take(const nb::dict& given, const char* name, T& field) {
  if (given.contains(name)) Option{name, given[name]}.Read(field);
}

WriteOptions MakeWriteOptions(bool sync, bool skip_log, std::optional<int64_t> time_to_live_ms,
                              std::optional<int64_t> deadline_ms) {
  WriteOptions options = {.sync = sync, .skip_log = skip_log};
  if (time_to_live_ms.has_value()) options.time_to_live = milliseconds(*time_to_live_ms);
  if (deadline_ms.has_value()) options.deadline = Deadline(milliseconds(*deadline_ms));
  return options;
}

ReadOptions MakeRange(nb::handle start, nb::handle stop, nb::handle prefix) {
  return {.lower_bound = OptionalBytes(start, "bound"),
          .upper_bound = OptionalBytes(stop, "bound"),
          .prefix = std::string(*Bytes(prefix, "prefix"))};
}

bool RangeHolds(const ReadOptions& range, nb::handle key_object) {
  const Bytes key(key_object, "key");
  return (*key).starts_with(range.prefix) && *key >= range.lower_bound.value_or("") &&
         (!range.upper_bound.has_value() || *key < *range.upper_bound);
}

}  // namespace

FamilyOptions ReadFamilyOptions(const nb::dict& given) {
  FamilyOptions options;
  Take(given, "write_buffer_size", options.write_buffer_size);
  Take(given, "filter_bits_per_key", options.filter.bits_per_key);
  Take(given, "filter_false_positive_rate", options.filter.false_positive_rate);
  Take(given, "filter_kind", options.filter.kind);
  Take(given, "prefix_length", options.filter.prefix_length);
  Take(given, "prefix_delimiter", options.filter.prefix_delimiter);
  Take(given, "compression", options.compression);
  Take(given, "last_level_compression", options.last_level_compression);
  Take(given, "time_to_live", options.time_to_live);
  Take(given, "merge_operator", options.merge_operator);
  Take(given, "large_value_size", options.large_value_size);
  return options;
}

Options ReadDatabaseOptions(const nb::dict& given) {
  const FamilyOptions family = ReadFamilyOptions(given);
  Options options = {.write_buffer_size = family.write_buffer_size,
                     .filter_bits_per_key = family.filter.bits_per_key,
                     .filter_false_positive_rate = family.filter.false_positive_rate,
                     .filter_kind = family.filter.kind,
                     .prefix_length = family.filter.prefix_length,
                     .prefix_delimiter = family.filter.prefix_delimiter,
                     .compression = family.compression,
                     .last_level_compression = family.last_level_compression,
                     .time_to_live = family.time_to_live,
                     .merge_operator = family.merge_operator,
                     .large_value_size = family.large_value_size};
  Take(given, "create_if_missing", options.create_if_missing);
  Take(given, "error_if_exists", options.error_if_exists);
  Take(given, "read_only", options.read_only);
  Take(given, "block_cache_size", options.block_cache_size);
  Take(given, "max_open_files", options.max_open_files);
  Take(given, "map_log", options.map_log);
  Take(given, "direct_reads", options.direct_reads);
  Take(given, "memory_budget", options.memory_budget);
  Take(given, "history_bytes", options.history_bytes);
  Take(given, "history_age", options.history_age);
  return options;
}

void BindOptions(nb::module_& module) {
  nb::class_<WriteOptions>(module, "WriteOptions")
      .def_static("of", MakeWriteOptions, nb::arg(), nb::arg(), kAny, kAny);
  nb::class_<ReadOptions>(module, "Range")
      .def_static("of", MakeRange, kAny, kAny, kAny)
      .def("__contains__", RangeHolds, kAny);
  nb::class_<MemoryBudget>(module, "MemoryBudget",
                           "One bound on the memory of all databases that are opened with it.")
      .def(nb::init<size_t>(), nb::arg("limit_bytes"))
      .def_prop_ro("limit_bytes", &MemoryBudget::limit_bytes);
  nb::class_<Control>(module, "Control")
      .def(nb::init<>())
      .def("cancel", [](Control& control) { control.is_cancelled = true; })
      .def("progress", [](const Control& control) {
        return nb::make_tuple(control.done_bytes.load(), control.total_bytes.load());
      });
}

}  // namespace siftdb::python
