// The comparison's program for LevelDB. Tuned, it has 32 MiB tables.

#include <leveldb/cache.h>
#include <leveldb/db.h>
#include <leveldb/filter_policy.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "bench/compare/checked_session.h"
#include "bench/compare/driver.h"
#include "bench/support/stopwatch.h"

namespace siftdb::bench {
namespace {

leveldb::Slice ToSlice(std::string_view bytes) { return {bytes.data(), bytes.size()}; }
std::string_view ToView(const leveldb::Slice& bytes) { return {bytes.data(), bytes.size()}; }

class LevelDbClient {
 public:
  LevelDbClient(leveldb::DB& db, Durability durability) : db_(db) {
    read_options_.verify_checksums = true;
    write_options_.sync = durability == Durability::kSynced;
  }

  void Put(std::string_view key, std::string_view value) {
    iterator_.reset();
    CheckOk(db_.Put(write_options_, ToSlice(key), ToSlice(value)));
  }

  std::optional<std::string_view> Get(std::string_view key) {
    const leveldb::Status status = db_.Get(read_options_, ToSlice(key), &value_);
    if (status.IsNotFound()) return std::nullopt;
    CheckOk(status);
    return value_;
  }

  bool Seek(std::string_view key) {
    if (iterator_ == nullptr) iterator_.reset(db_.NewIterator(read_options_));
    iterator_->Seek(ToSlice(key));
    return HasEntry(*iterator_);
  }

  bool Next() {
    iterator_->Next();
    return HasEntry(*iterator_);
  }

  std::string_view key() const { return ToView(iterator_->key()); }
  std::string_view value() const { return ToView(iterator_->value()); }

 private:
  leveldb::DB& db_;
  leveldb::ReadOptions read_options_;
  leveldb::WriteOptions write_options_;
  std::string value_;
  std::unique_ptr<leveldb::Iterator> iterator_;
};

class LevelDbStore final : public Store {
 public:
  LevelDbStore(const std::filesystem::path& path, const StoreOptions& wanted) : path_(path) {
    leveldb::Options options;
    options.create_if_missing = true;
    options.write_buffer_size = kWriteBufferBytes;
    options.block_cache = cache_.get();
    options.filter_policy = filter_.get();
    if (wanted.tuned) options.max_file_size = size_t{32} << 20;
    leveldb::DB* db = nullptr;
    CheckOk(leveldb::DB::Open(options, path, &db));
    db_.reset(db);
  }

  std::unique_ptr<Session> NewSession(Durability durability) override {
    return std::make_unique<CheckedSession<LevelDbClient>>(*db_, durability);
  }

  void WaitForCompactions() override {
    WaitWhile([this] { return IsFlushing() || HasFullLevel(); });
  }

  void Compact() override { db_->CompactRange(nullptr, nullptr); }

 private:
  // A write buffer's log is removed once the buffer is a table.
  bool IsFlushing() const {
    const auto is_log = [](const auto& file) { return file.path().extension() == ".log"; };
    return std::ranges::count_if(std::filesystem::directory_iterator(path_), is_log) > 1;
  }

  // LevelDB compacts at four tables in level 0, at 10 MiB in level 1, and at ten times more in each
  // further level. It lists a level as a line "--- level N ---" and a line " NUMBER:BYTES[..." for
  // each table.
  bool HasFullLevel() const {
    std::string listing;
    if (!db_->GetProperty("leveldb.sstables", &listing)) Fail("LevelDB does not list its tables");
    std::istringstream lines(listing);
    int level = -1;
    int64_t limit = 0;
    int64_t used = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("---")) {
        ++level;
        limit = level == 0 ? 4 : level == 1 ? 10 << 20 : 10 * limit;
        used = 0;
        continue;
      }
      used += level == 0 ? 1 : std::stoll(line.substr(line.find(':') + 1));
      if (used >= limit) return true;
    }
    return false;
  }

  std::filesystem::path path_;
  std::unique_ptr<leveldb::Cache> cache_{leveldb::NewLRUCache(kBlockCacheBytes)};
  std::unique_ptr<const leveldb::FilterPolicy> filter_{
      leveldb::NewBloomFilterPolicy(kFilterBitsPerKey)};
  std::unique_ptr<leveldb::DB> db_;
};

}  // namespace
}  // namespace siftdb::bench

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  return bench::RunDriver(
      argc, argv,
      {.name = "leveldb",
       .version = absl::StrCat(leveldb::kMajorVersion, ".", leveldb::kMinorVersion),
       .can_be_tuned = true,
       .open = bench::OpenStore<bench::LevelDbStore>});
}
