// Checks a log or a manifest of LevelDB or RocksDB. Even at their strictest, those engines skip
// zeroed records and take a damaged length for the end of the file, and report neither.
//
// Such a file is a series of 32 KiB blocks of records, and no record crosses into the next block:
//
//   masked CRC-32C: 4 | payload size: 2 | type: 1 | log number: 4, in a recyclable log | payload

#ifndef SIFTDB_TOOLS_IMPORT_LOG_CHECK_H_
#define SIFTDB_TOOLS_IMPORT_LOG_CHECK_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace siftdb::tools {

enum class LogEnding {
  kClean,
  kTorn,  // in an unfinished write or in zeros, as after a crash
};

// Gives `visit` the first fragment of each write. `number` is the one in the file's name.
absl::StatusOr<LogEnding> CheckLog(const std::filesystem::path& path, uint64_t number,
                                   absl::FunctionRef<void(std::string_view)> visit);

// `DataLoss`, with what the user can do about it.
absl::Status SourceDamage(const std::string& problem);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_LOG_CHECK_H_
