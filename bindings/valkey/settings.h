// The arguments of `loadmodule`.

#ifndef SIFTDB_BINDINGS_VALKEY_SETTINGS_H_
#define SIFTDB_BINDINGS_VALKEY_SETTINGS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "siftdb/options.h"

namespace siftdb::valkey {

struct Settings {
  uint32_t write_buffer_mb = 32;
  uint32_t cache_mb = 32;  // small, since the operating system caches the files too
  uint32_t filter_bits = 10;
  uint32_t delay_replies = 0;  // 1 to do so even on a server that may then hang a pipeline

  // From names and values in turn.
  static absl::StatusOr<Settings> Parse(std::span<const std::string_view> arguments);

  Options ToOptions() const;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_SETTINGS_H_
