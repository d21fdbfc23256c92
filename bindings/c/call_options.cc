#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::Guarded;
using siftdb::c::NewHandle;
using siftdb::c::OptionalBytes;
using siftdb::c::Required;
using siftdb::c::SharedBy;

namespace {

siftdb_error* SetBound(siftdb_read_options* options,
                       std::optional<std::string> siftdb::ReadOptions::*bound, const char* key,
                       size_t key_size) {
  return Guarded(
      [&] { Required(options, "options").value.*bound = OptionalBytes(key, key_size, "key"); });
}

}  // namespace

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
  options->value.deadline.reset();
}

void siftdb_write_options_set_deadline(siftdb_write_options* options, int64_t unix_ms) {
  options->value.deadline = siftdb::Deadline(std::chrono::milliseconds(unix_ms));
  options->value.time_to_live.reset();
}

void siftdb_write_options_set_sequence(siftdb_write_options* options, uint64_t* sequence) {
  options->sequence = sequence;
}

siftdb_error* siftdb_read_options_new(siftdb_read_options** options) {
  return NewHandle(options, "options");
}

void siftdb_read_options_free(siftdb_read_options* options) { delete options; }

void siftdb_read_options_set_snapshot(siftdb_read_options* options,
                                      const siftdb_snapshot* snapshot) {
  options->snapshot = SharedBy(snapshot);
  options->value.snapshot = options->snapshot.get();
}

void siftdb_read_options_set_trace(siftdb_read_options* options, siftdb_trace* trace) {
  options->trace = SharedBy(trace);
  options->value.trace = options->trace.get();
}

void siftdb_read_options_set_fill_cache(siftdb_read_options* options, bool on) {
  options->value.fill_cache = on;
}

void siftdb_read_options_set_use_filters(siftdb_read_options* options, bool on) {
  options->value.use_filters = on;
}

siftdb_error* siftdb_read_options_set_lower_bound(siftdb_read_options* options, const char* key,
                                                  size_t key_size) {
  return SetBound(options, &siftdb::ReadOptions::lower_bound, key, key_size);
}

siftdb_error* siftdb_read_options_set_upper_bound(siftdb_read_options* options, const char* key,
                                                  size_t key_size) {
  return SetBound(options, &siftdb::ReadOptions::upper_bound, key, key_size);
}

siftdb_error* siftdb_read_options_set_prefix(siftdb_read_options* options, const char* key,
                                             size_t key_size) {
  return Guarded([&] { Required(options, "options").value.prefix = Bytes(key, key_size, "key"); });
}
