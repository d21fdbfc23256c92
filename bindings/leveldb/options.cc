#include "bindings/leveldb/options.h"

#include <leveldb/cache.h>
#include <leveldb/comparator.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>

#include "bindings/leveldb/sizes.h"
#include "siftdb/event.h"
#include "siftdb/limits.h"

namespace siftdb::drop_in {
namespace {

// LevelDB moves a number that is out of its range into it, so programs pass any.
constexpr size_t kMaxWriteBufferBytes = size_t{1} << 30;
constexpr int kMinOpenFiles = 64;

// LevelDB maps most tables and closes them, so a program may ask for more than it may have open.
int OpenFilesFor(int asked) {
  const int wanted = std::max(asked, kMinOpenFiles);
  rlimit limit{};
  const bool fits =
      getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(wanted) <= limit.rlim_cur / 4;
  return fits ? wanted : Options().max_open_files;
}

void LogEvent(leveldb::Logger* log, const Event& event) {
  const double seconds = std::chrono::duration<double>(event.duration).count();
  if (event.kind == Event::Kind::kBackgroundError) {
    leveldb::Log(log, "Background error: %s", event.error.ToString().c_str());
  } else if (event.kind == Event::Kind::kFlush || event.kind == Event::Kind::kCompaction) {
    leveldb::Log(log, "%s wrote %s bytes in %.3f s",
                 event.kind == Event::Kind::kFlush ? "A flush" : "A compaction",
                 std::to_string(event.bytes_written).c_str(), seconds);
  }
}

}  // namespace

Options MapOptions(const leveldb::Options& options) {
  Options mapped;
  mapped.create_if_missing = options.create_if_missing;
  mapped.error_if_exists = options.error_if_exists;
  mapped.write_buffer_size =
      std::clamp(options.write_buffer_size, kMinWriteBufferBytes, kMaxWriteBufferBytes);
  mapped.max_open_files = OpenFilesFor(options.max_open_files);
  mapped.compression =
      options.compression == leveldb::kNoCompression ? Compression::kNone : Compression::kSnappy;
  if (const auto bytes = StatedSize::Of(options.block_cache)) mapped.block_cache_size = *bytes;
  if (const auto bits = StatedSize::Of(options.filter_policy))
    mapped.filter_bits_per_key = static_cast<double>(*bits);
  if (options.info_log != nullptr) mapped.on_event = std::bind_front(LogEvent, options.info_log);
  return mapped;
}

}  // namespace siftdb::drop_in

namespace leveldb {

Options::Options() {
  comparator = BytewiseComparator();
  env = Env::Default();
}

}  // namespace leveldb
