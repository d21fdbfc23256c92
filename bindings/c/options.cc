#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

#include "bindings/c/handles.h"

using siftdb::c::GuardedResult;
using siftdb::c::NewHandle;
using siftdb::c::SharedBy;

namespace {

// A number that does not fit stays unknown, so that `Open` refuses it.
template <typename Enum>
Enum ToEnum(int32_t number) {
  return static_cast<Enum>(std::in_range<uint8_t>(number) ? number
                                                          : std::numeric_limits<uint8_t>::max());
}

template <typename T>
std::optional<T> OnlyIf(bool is_set, T value) {
  return is_set ? std::optional(value) : std::nullopt;
}

}  // namespace

siftdb_error* siftdb_options_new(siftdb_options** options) { return NewHandle(options, "options"); }

void siftdb_options_free(siftdb_options* options) { delete options; }

void siftdb_options_set_create_if_missing(siftdb_options* options, bool on) {
  options->value.create_if_missing = on;
}

void siftdb_options_set_error_if_exists(siftdb_options* options, bool on) {
  options->value.error_if_exists = on;
}

void siftdb_options_set_read_only(siftdb_options* options, bool on) {
  options->value.read_only = on;
}

void siftdb_options_set_block_cache_size(siftdb_options* options, size_t bytes) {
  options->value.block_cache_size = bytes;
}

void siftdb_options_set_max_open_files(siftdb_options* options, int count) {
  options->value.max_open_files = count;
}

void siftdb_options_set_map_log(siftdb_options* options, bool on) { options->value.map_log = on; }

void siftdb_options_set_direct_reads(siftdb_options* options, bool on) {
  options->value.direct_reads = on;
}

void siftdb_options_set_history_bytes(siftdb_options* options, uint64_t bytes) {
  options->value.history_bytes = bytes;
}

void siftdb_options_set_history_age(siftdb_options* options, int64_t milliseconds) {
  options->value.history_age = std::chrono::milliseconds(milliseconds);
}

void siftdb_options_set_memory_budget(siftdb_options* options, const siftdb_memory_budget* budget) {
  options->value.memory_budget = SharedBy(budget);
}

void siftdb_options_set_file_system(siftdb_options* options,
                                    const siftdb_memory_file_system* files) {
  options->value.file_system = SharedBy(files);
}

void siftdb_options_set_write_buffer_size(siftdb_options* options, size_t bytes) {
  options->value.write_buffer_size = bytes;
}

void siftdb_options_set_filter_bits_per_key(siftdb_options* options, double bits) {
  options->value.filter_bits_per_key = bits;
}

void siftdb_options_set_filter_false_positive_rate(siftdb_options* options, double rate) {
  options->value.filter_false_positive_rate = OnlyIf(rate != 0, rate);
}

void siftdb_options_set_filter_kind(siftdb_options* options, siftdb_table_filter kind) {
  options->value.filter_kind = ToEnum<siftdb::FilterKind>(kind);
}

void siftdb_options_set_prefix_length(siftdb_options* options, size_t bytes) {
  options->value.prefix_length = bytes;
}

void siftdb_options_set_prefix_delimiter(siftdb_options* options, const char* delimiter) {
  options->value.prefix_delimiter = delimiter != nullptr ? std::optional(*delimiter) : std::nullopt;
}

void siftdb_options_set_compression(siftdb_options* options, siftdb_compression compression) {
  options->value.compression = ToEnum<siftdb::Compression>(compression);
}

void siftdb_options_set_last_level_compression(siftdb_options* options,
                                               siftdb_compression compression) {
  options->value.last_level_compression =
      OnlyIf(compression != SIFTDB_COMPRESSION_UNSET, ToEnum<siftdb::Compression>(compression));
}

void siftdb_options_set_time_to_live(siftdb_options* options, int64_t milliseconds) {
  options->value.time_to_live = std::chrono::milliseconds(milliseconds);
}

void siftdb_options_set_large_value_size(siftdb_options* options, size_t bytes) {
  options->value.large_value_size = bytes;
}

void siftdb_options_set_merge_operator(siftdb_options* options,
                                       const siftdb_merge_operator* merge) {
  options->value.merge_operator = SharedBy(merge);
}

siftdb_error* siftdb_memory_budget_new(size_t limit_bytes, siftdb_memory_budget** budget) {
  return GuardedResult(budget, "budget", [&] {
    return new siftdb_memory_budget{std::make_shared<siftdb::MemoryBudget>(limit_bytes)};
  });
}

void siftdb_memory_budget_free(siftdb_memory_budget* budget) { delete budget; }

size_t siftdb_memory_budget_limit(const siftdb_memory_budget* budget) {
  return budget->value->limit_bytes();
}

siftdb_error* siftdb_memory_file_system_new(siftdb_memory_file_system** files) {
  return GuardedResult(files, "files", [&] {
    return new siftdb_memory_file_system{std::make_shared<siftdb::MemoryFileSystem>()};
  });
}

void siftdb_memory_file_system_free(siftdb_memory_file_system* files) { delete files; }
