#include "bench/features/scratch_database.h"

#include <string_view>

#include "bench/compare/checked_session.h"
#include "bench/engines/siftdb_client.h"
#include "bench/support/arithmetic.h"

namespace siftdb::bench {

ScratchDatabase::ScratchDatabase(const Settings& settings, const Options& options)
    : directory_(settings.directory) {
  Reopen(options);
}

ScratchDatabase::ScratchDatabase(const Settings& settings, DB& original)
    : directory_(settings.directory) {
  std::filesystem::remove(directory_.path());  // a checkpoint makes its own
  CheckOk(original.Checkpoint(directory_.path()));
  Reopen(ValueOrFail(DB::StoredOptions(directory_.path())));
}

Nanoseconds ScratchDatabase::Run(Steps steps, const ReadOptions& options) {
  CheckedSession<SiftDbClient> session(*db_, options, WriteOptions());
  return TimeAll(session, steps);
}

void ScratchDatabase::Load(Steps puts) {
  Run(puts);
  CheckOk(db_->Flush());
  CheckOk(db_->WaitForCompactions());
}

void ScratchDatabase::Reopen(const Options& options) {
  if (db_ != nullptr) CheckOk(db_->Close());
  db_.reset();
  db_ = ValueOrFail(DB::Open(directory_.path(), options));
}

uint64_t ScratchDatabase::TableFileBytes() const {
  uint64_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(directory_.path())) {
    std::error_code removed_meanwhile;
    const uint64_t size = file.file_size(removed_meanwhile);
    if (!removed_meanwhile && file.path().extension() == ".sst") bytes += size;
  }
  return bytes;
}

size_t ScratchDatabase::CountKeys() {
  size_t count = 0;
  CheckOk(db_->Scan({}, [&](std::string_view, std::string_view) {
    ++count;
    return true;
  }));
  return count;
}

void WriteTable(const std::filesystem::path& path, Steps puts) {
  TableWriter writer = ValueOrFail(TableWriter::Create(path));
  for (const Step& put : puts) CheckOk(writer.Put(put.key(), put.value()));
  CheckOk(writer.Finish());
}

double FilterBitsPerKey(const Stats& stats) {
  uint64_t bytes = 0;
  uint64_t keys = 0;
  for (const LevelStats& level : stats.levels) {
    bytes += level.filter_bytes;
    keys += level.keys;
  }
  return 8 * Per(bytes, keys);
}

}  // namespace siftdb::bench
