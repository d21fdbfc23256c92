#include "bench/awkward/experiment.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/support/check.h"

namespace siftdb::bench {

std::string NumberedKey(std::string_view prefix, uint64_t number) {
  return absl::StrCat(std::string(prefix), absl::Dec(number, absl::kZeroPad12));
}

std::string_view Noise(size_t bytes) {
  constexpr size_t kPoolBytes = size_t{2} << 20;
  static const std::string pool = [] {
    std::string noise(kPoolBytes, 0);
    std::ranges::generate(noise, std::mt19937());
    return noise;
  }();
  thread_local size_t offset = 0;
  if (offset + bytes > kPoolBytes) offset = 0;
  offset += bytes;
  return std::string_view(pool).substr(offset - bytes, bytes);
}

Experiment::Experiment(const Settings& settings, const Tuning& tuning)
    : settings_(settings),
      tuning_(tuning),
      directory_(settings.directory),
      inputs_(settings.directory) {
  tuning_.write_buffer_bytes = Scaled(tuning.write_buffer_bytes, size_t{64} << 10);
  Noise(0);  // so that no workload counts the pool as its own memory
  Reopen();
  Start();
}

void Experiment::Reopen() {
  db_.reset();
  db_ = Database::Open(directory_.path(), tuning_);
}

void Experiment::Fill(size_t count, size_t value_bytes) {
  for (size_t i = 0; i < count; ++i) db_->Put(NumberedKey("k", i), Noise(value_bytes));
  db_->Compact();
}

std::filesystem::path Experiment::MakeTable(std::string_view prefix, size_t first, size_t count,
                                            size_t value_bytes) {
  std::filesystem::path path = inputs_.path() / NumberedKey("table", tables_made_++);
  db_->WriteTable(path, [&](RowSink put) {
    for (size_t i = 0; i < count; ++i) put(NumberedKey(prefix, first + i), Noise(value_bytes));
  });
  return path;
}

void Experiment::Start() {
  db_->WaitForCompactions();
  written_before_ = BytesWritten();
  stopwatch_ = {};
}

void Experiment::Finish() {
  db_->FlushAll();
  db_->WaitForCompactions();
  Report("time, s", std::chrono::duration<double>(stopwatch_.Elapsed()).count());
  Report("written, MB", static_cast<double>(BytesWritten() - written_before_) / 1e6);
  Report("disk, MB", static_cast<double>(DiskBytes()) / 1e6);
  if (!expected_keys_.has_value()) return;
  const size_t keys =
      db_->Keys("", "~", Direction::kForward, std::numeric_limits<size_t>::max()).size();
  if (keys != expected_keys_) Fail("there are ", keys, " keys instead of ", *expected_keys_);
}

void Experiment::Report(std::string_view name, double value) {
  absl::PrintF("%s\t%g\n", name, value);
}

}  // namespace siftdb::bench
