#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "bindings/c/handles.h"

using siftdb::c::GuardedResult;
using siftdb::c::HandleFor;
using siftdb::c::KeySpaceOf;
using siftdb::c::Lend;
using siftdb::c::OrDefaults;
using siftdb::c::Required;

siftdb::FamilyOptions siftdb::c::FamilyOptionsIn(const siftdb_options* options) {
  return DefaultFamilyOptions(OrDefaults(options));
}

siftdb_error* siftdb_stored_options(const char* path, const siftdb_options* given,
                                    siftdb_options** options) {
  return GuardedResult(options, "options", [&] {
    return HandleFor<siftdb_options>(
        siftdb::DB::StoredOptions(&Required(path, "path"), OrDefaults(given)));
  });
}

siftdb_error* siftdb_family_options(const siftdb_db* db, siftdb_options** options) {
  return GuardedResult(options, "options", [&]() -> absl::StatusOr<siftdb_options*> {
    const absl::StatusOr<siftdb::FamilyOptions> part = KeySpaceOf(db).GetFamilyOptions();
    if (!part.ok()) return part.status();
    siftdb::Options whole;
    siftdb::SetDefaultFamilyOptions(*part, whole);
    return new siftdb_options{std::move(whole)};
  });
}

size_t siftdb_options_get_write_buffer_size(const siftdb_options* options) {
  return options->value.write_buffer_size;
}

double siftdb_options_get_filter_bits_per_key(const siftdb_options* options) {
  return options->value.filter_bits_per_key;
}

double siftdb_options_get_filter_false_positive_rate(const siftdb_options* options) {
  return options->value.filter_false_positive_rate.value_or(0);
}

siftdb_table_filter siftdb_options_get_filter_kind(const siftdb_options* options) {
  return static_cast<siftdb_table_filter>(options->value.filter_kind.get());
}

size_t siftdb_options_get_prefix_length(const siftdb_options* options) {
  return options->value.prefix_length;
}

const char* siftdb_options_get_prefix_delimiter(const siftdb_options* options) {
  const std::optional<char>& delimiter = options->value.prefix_delimiter;
  return delimiter.has_value() ? &*delimiter : nullptr;
}

siftdb_compression siftdb_options_get_compression(const siftdb_options* options) {
  return static_cast<siftdb_compression>(options->value.compression.get());
}

siftdb_compression siftdb_options_get_last_level_compression(const siftdb_options* options) {
  const std::optional<siftdb::Compression>& compression = options->value.last_level_compression;
  return compression.has_value() ? static_cast<siftdb_compression>(*compression)
                                 : SIFTDB_COMPRESSION_UNSET;
}

int64_t siftdb_options_get_time_to_live(const siftdb_options* options) {
  return options->value.time_to_live.count();
}

size_t siftdb_options_get_large_value_size(const siftdb_options* options) {
  return options->value.large_value_size;
}

const char* siftdb_options_get_merge_operator_name(const siftdb_options* options, size_t* size) {
  const auto& merge = options->value.merge_operator;
  *size = 0;
  return merge != nullptr ? Lend(merge->name(), size) : nullptr;
}

uint64_t siftdb_options_get_history_bytes(const siftdb_options* options) {
  return options->value.history_bytes;
}

int64_t siftdb_options_get_history_age(const siftdb_options* options) {
  return options->value.history_age.count();
}
