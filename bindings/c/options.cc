#include <chrono>
#include <cstdint>
#include <limits>
#include <utility>

#include "bindings/c/boundary.h"
#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::Guarded;
using siftdb::c::NewHandle;
using siftdb::c::Required;

namespace {

// A number that does not fit stays unknown, so that `Open` refuses it.
template <typename Enum>
Enum ToEnum(int32_t number) {
  return static_cast<Enum>(std::in_range<uint8_t>(number) ? number
                                                          : std::numeric_limits<uint8_t>::max());
}

template <typename Field>
siftdb_error* SetKey(siftdb_read_options* options, Field siftdb::ReadOptions::*field,
                     const char* key, size_t key_size) {
  return Guarded([&] { Required(options, "options").value.*field = Bytes(key, key_size, "key"); });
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

void siftdb_options_set_write_buffer_size(siftdb_options* options, size_t bytes) {
  options->value.write_buffer_size = bytes;
}

void siftdb_options_set_block_cache_size(siftdb_options* options, size_t bytes) {
  options->value.block_cache_size = bytes;
}

void siftdb_options_set_filter_bits_per_key(siftdb_options* options, double bits) {
  options->value.filter_bits_per_key = bits;
}

void siftdb_options_set_filter_kind(siftdb_options* options, siftdb_table_filter kind) {
  options->value.filter_kind = ToEnum<siftdb::FilterKind>(kind);
}

void siftdb_options_set_prefix_length(siftdb_options* options, size_t bytes) {
  options->value.prefix_length = bytes;
}

void siftdb_options_set_compression(siftdb_options* options, siftdb_compression compression) {
  options->value.compression = ToEnum<siftdb::Compression>(compression);
}

void siftdb_options_set_time_to_live(siftdb_options* options, int64_t milliseconds) {
  options->value.time_to_live = std::chrono::milliseconds(milliseconds);
}

void siftdb_options_set_max_open_files(siftdb_options* options, int count) {
  options->value.max_open_files = count;
}

void siftdb_options_set_map_log(siftdb_options* options, bool on) { options->value.map_log = on; }

void siftdb_options_set_direct_reads(siftdb_options* options, bool on) {
  options->value.direct_reads = on;
}

siftdb_error* siftdb_write_options_new(siftdb_write_options** options) {
  return NewHandle(options, "options");
}

void siftdb_write_options_free(siftdb_write_options* options) { delete options; }

void siftdb_write_options_set_sync(siftdb_write_options* options, bool on) {
  options->value.sync = on;
}

void siftdb_write_options_set_skip_log(siftdb_write_options* options, bool on) {
  options->value.skip_log = on;
}

void siftdb_write_options_set_time_to_live(siftdb_write_options* options, int64_t milliseconds) {
  options->value.time_to_live = std::chrono::milliseconds(milliseconds);
}

siftdb_error* siftdb_read_options_new(siftdb_read_options** options) {
  return NewHandle(options, "options");
}

void siftdb_read_options_free(siftdb_read_options* options) { delete options; }

void siftdb_read_options_set_snapshot(siftdb_read_options* options,
                                      const siftdb_snapshot* snapshot) {
  options->snapshot = snapshot != nullptr ? snapshot->value : nullptr;
  options->value.snapshot = options->snapshot.get();
}

void siftdb_read_options_set_fill_cache(siftdb_read_options* options, bool on) {
  options->value.fill_cache = on;
}

void siftdb_read_options_set_use_filters(siftdb_read_options* options, bool on) {
  options->value.use_filters = on;
}

siftdb_error* siftdb_read_options_set_lower_bound(siftdb_read_options* options, const char* key,
                                                  size_t key_size) {
  return SetKey(options, &siftdb::ReadOptions::lower_bound, key, key_size);
}

siftdb_error* siftdb_read_options_set_upper_bound(siftdb_read_options* options, const char* key,
                                                  size_t key_size) {
  return SetKey(options, &siftdb::ReadOptions::upper_bound, key, key_size);
}

siftdb_error* siftdb_read_options_set_prefix(siftdb_read_options* options, const char* key,
                                             size_t key_size) {
  return SetKey(options, &siftdb::ReadOptions::prefix, key, key_size);
}
