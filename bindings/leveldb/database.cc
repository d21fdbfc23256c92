#include "bindings/leveldb/database.h"

#include <leveldb/env.h>
#include <leveldb/write_batch.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "bindings/leveldb/iterator.h"
#include "bindings/leveldb/properties.h"
#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

struct SnapshotAdapter final : leveldb::Snapshot {
  explicit SnapshotAdapter(siftdb::Snapshot taken) : snapshot(std::move(taken)) {}
  ~SnapshotAdapter() override = default;

  siftdb::Snapshot snapshot;
};

// LevelDB has no limit on keys. A longer one than siftdb stores is absent, and so needs no
// deleting.
bool IsStorable(const leveldb::Slice& key) { return key.size() <= kMaxKeyBytes; }

struct BatchCopier final : leveldb::WriteBatch::Handler {
  void Put(const leveldb::Slice& key, const leveldb::Slice& value) override {
    copy.Put(ToView(key), ToView(value));
  }
  void Delete(const leveldb::Slice& key) override {
    if (IsStorable(key)) copy.Delete(ToView(key));
  }

  WriteBatch copy;
};

ReadOptions ToSiftdb(const leveldb::ReadOptions& options) {
  const auto* const adapter = static_cast<const SnapshotAdapter*>(options.snapshot);
  return {.snapshot = adapter != nullptr ? &adapter->snapshot : nullptr,
          .fill_cache = options.fill_cache};
}

// A write through this interface is invalid only by a size, and one that LevelDB would take.
leveldb::Status OutcomeOfWrite(const absl::Status& status) {
  if (status.ok()) return {};
  if (!absl::IsInvalidArgument(status)) return ToLevelDb(status);
  return leveldb::Status::NotSupported("over siftdb's limits", std::string(status.message()));
}

class DatabaseAdapter final : public leveldb::DB {
 public:
  DatabaseAdapter(std::unique_ptr<siftdb::DB> db, leveldb::Logger* log)
      : db_(std::move(db)), log_(log) {}

  leveldb::Status Put(const leveldb::WriteOptions& options, const leveldb::Slice& key,
                      const leveldb::Slice& value) override {
    return Guarded([&] {
      return OutcomeOfWrite(db_->Put(ToView(key), ToView(value), {.sync = options.sync}));
    });
  }

  leveldb::Status Delete(const leveldb::WriteOptions& options, const leveldb::Slice& key) override {
    return Guarded([&] {
      if (!IsStorable(key)) return WriteNothing(options);
      return OutcomeOfWrite(db_->Delete(ToView(key), {.sync = options.sync}));
    });
  }

  leveldb::Status Write(const leveldb::WriteOptions& options,
                        leveldb::WriteBatch* updates) override {
    return Guarded([&] {
      if (updates == nullptr) return ToLevelDb(db_->Flush());  // as in LevelDB
      BatchCopier copier;
      if (leveldb::Status read = updates->Iterate(&copier); !read.ok()) return read;
      const absl::Status written = db_->Write(copier.copy, {.sync = options.sync});
      return written.ok() && copier.copy.Count() == 0 ? WriteNothing(options)
                                                      : OutcomeOfWrite(written);
    });
  }

  leveldb::Status Get(const leveldb::ReadOptions& options, const leveldb::Slice& key,
                      std::string* value) override {
    return Guarded([&] {
      if (!IsStorable(key)) return leveldb::Status::NotFound({});
      const absl::Status read = db_->Get(ToView(key), value, ToSiftdb(options));
      return absl::IsNotFound(read) ? leveldb::Status::NotFound({}) : ToLevelDb(read);
    });
  }

  leveldb::Iterator* NewIterator(const leveldb::ReadOptions& options) override {
    return NewAdapter(db_->NewIterator(ToSiftdb(options)));
  }

  const leveldb::Snapshot* GetSnapshot() override {
    return new SnapshotAdapter(db_->GetSnapshot());
  }

  void ReleaseSnapshot(const leveldb::Snapshot* snapshot) override {
    delete static_cast<const SnapshotAdapter*>(snapshot);
  }

  bool GetProperty(const leveldb::Slice& property, std::string* value) override {
    const std::optional<std::string> answer = PropertyOf(*db_, ToView(property));
    *value = answer.value_or("");
    return answer.has_value();
  }

  void GetApproximateSizes(const leveldb::Range* range, int n, uint64_t* sizes) override {
    for (int i = 0; i < n; ++i) {
      sizes[i] = 0;
      if (range[i].start.compare(range[i].limit) >= 0) continue;
      Report("GetApproximateSizes", [&] {
        const auto size = db_->ApproximateSize(ToView(range[i].start), ToView(range[i].limit));
        if (size.ok()) sizes[i] = size->bytes;
        return size.status();
      });
    }
  }

  void CompactRange(const leveldb::Slice* begin, const leveldb::Slice* end) override {
    Report("CompactRange", [&] {
      if (begin != nullptr && end != nullptr && begin->compare(*end) > 0) return db_->Flush();
      std::optional<std::string_view> lower_bound;
      std::optional<std::string> upper_bound;
      if (begin != nullptr) lower_bound = ToView(*begin);
      if (end != nullptr) upper_bound = end->ToString() + '\0';  // LevelDB's range takes in `end`
      return db_->Compact(lower_bound, upper_bound);
    });
  }

 private:
  // An empty write with `sync` is how LevelDB's programs make their earlier writes durable.
  leveldb::Status WriteNothing(const leveldb::WriteOptions& options) {
    return options.sync ? ToLevelDb(db_->SyncLog()) : leveldb::Status();
  }

  template <typename Call>
  void Report(const char* name, Call call) {
    const leveldb::Status outcome = Guarded([&] { return ToLevelDb(call()); });
    if (!outcome.ok()) leveldb::Log(log_, "%s failed: %s", name, outcome.ToString().c_str());
  }

  const std::unique_ptr<siftdb::DB> db_;
  leveldb::Logger* const log_;
};

}  // namespace

leveldb::DB* NewAdapter(std::unique_ptr<DB> db, leveldb::Logger* log) {
  return new DatabaseAdapter(std::move(db), log);
}

}  // namespace siftdb::drop_in

namespace leveldb {

Snapshot::~Snapshot() = default;
DB::~DB() = default;

// These two are for a program's own subclasses to fall back on.

Status DB::Put(const WriteOptions& options, const Slice& key, const Slice& value) {
  WriteBatch one;
  one.Put(key, value);
  return Write(options, &one);
}

Status DB::Delete(const WriteOptions& options, const Slice& key) {
  WriteBatch one;
  one.Delete(key);
  return Write(options, &one);
}

}  // namespace leveldb
