// siftdb for the awkward workloads. It is given the write buffer's size, and no other tuning.

#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "bench/awkward/database.h"
#include "bench/support/check.h"
#include "siftdb/db.h"
#include "siftdb/merge_operator.h"
#include "siftdb/table_file.h"

namespace siftdb::bench {
namespace {

class SiftFollower final : public Follower {
 public:
  explicit SiftFollower(const std::filesystem::path& path)
      : db_(ValueOrFail(DB::Open(path, {.read_only = true}))) {}

  void Refresh() override { CheckOk(db_->Refresh()); }
  bool Contains(std::string_view key) override { return ValueOrFail(db_->Contains(key)); }

 private:
  std::unique_ptr<DB> db_;
};

class SiftDatabase final : public Database {
 public:
  SiftDatabase(const std::filesystem::path& path, const Tuning& tuning)
      : path_(path), tuning_(tuning) {
    Options options = {.write_buffer_size = tuning.write_buffer_bytes};
    if (tuning.counter_life.has_value()) {
      options.time_to_live = *tuning.counter_life;
      options.merge_operator = CounterOperator();
    }
    db_ = ValueOrFail(DB::Open(path, options));
    for (const std::string& name : db_->ListFamilies())
      families_.push_back(ValueOrFail(db_->OpenFamily(name)));
  }

  FamilyIndex CreateFamilies(size_t count) override {
    const FamilyIndex first{families_.size()};
    while (count-- > 0) {
      families_.push_back(ValueOrFail(db_->CreateFamily(
          absl::StrCat(families_.size()), {.write_buffer_size = tuning_.write_buffer_bytes})));
    }
    return first;
  }

  void Put(FamilyIndex family, std::string_view key, std::string_view value) override {
    CheckOk(At(family).Put(key, value));
  }
  void Flush(FamilyIndex family) override { CheckOk(At(family).Flush()); }

  void PutBatch(Rows rows) override {
    WriteBatch batch;
    rows([&](std::string_view key, std::string_view value) { batch.Put(key, value); });
    CheckOk(db_->Write(batch));
  }
  void Get(std::string_view key, std::string& value) override { CheckOk(db_->Get(key, &value)); }
  void Delete(std::string_view key) override { CheckOk(db_->Delete(key)); }
  void DeleteRange(std::string_view begin, std::string_view end) override {
    CheckOk(db_->DeleteRange(begin, end));
  }
  uint64_t Increment(std::string_view key) override {
    CheckOk(db_->Merge(key, "1"));
    return std::stoull(ValueOrFail(db_->Get(key)));
  }

  std::vector<std::string> Keys(const std::string& begin, const std::string& end,
                                Direction direction, size_t limit) override {
    const bool is_forward = direction == Direction::kForward;
    Iterator iterator = db_->NewIterator({.lower_bound = begin, .upper_bound = end});
    std::vector<std::string> keys;
    for (is_forward ? iterator.SeekToFirst() : iterator.SeekToLast(); iterator.Valid();
         is_forward ? iterator.Next() : iterator.Prev()) {
      keys.emplace_back(iterator.key());
      if (keys.size() == limit) break;
    }
    CheckOk(iterator.status());
    return keys;
  }

  void Transfer(std::string_view from, std::string_view to) override {
    CheckOk(db_->Transact([&](Transaction& txn) {
      for (const auto& [key, amount] : {std::pair(from, -1), std::pair(to, 1)})
        CheckOk(txn.Put(key, BalanceBytes(BalanceIn(ValueOrFail(txn.Get(key))) + amount)));
      return absl::OkStatus();
    }));
  }

  std::unique_ptr<Follower> Follow() override { return std::make_unique<SiftFollower>(path_); }

  void WriteTable(const std::filesystem::path& path, Rows rows) override {
    TableWriter table = ValueOrFail(TableWriter::Create(path));
    rows([&](std::string_view key, std::string_view value) { CheckOk(table.Put(key, value)); });
    CheckOk(table.Finish());
  }
  void Ingest(const std::vector<std::filesystem::path>& tables) override {
    CheckOk(db_->Ingest(tables, {.link = true}));
  }
  void Compact() override { CheckOk(At(FamilyIndex::kDefault).Compact()); }

  std::shared_ptr<const void> TakeSnapshot() override {
    return std::make_shared<Snapshot>(db_->GetSnapshot());
  }
  void SyncLog() override { CheckOk(db_->SyncLog()); }
  void FlushAll() override { CheckOk(db_->Flush()); }
  void WaitForCompactions() override { CheckOk(db_->WaitForCompactions()); }
  size_t CountTables() override { return db_->GetStats().tables; }

 private:
  Family& At(FamilyIndex family) { return families_[static_cast<size_t>(family)]; }

  std::filesystem::path path_;
  Tuning tuning_;
  std::unique_ptr<DB> db_;
  std::vector<Family> families_;
};

}  // namespace

std::unique_ptr<Database> Database::Open(const std::filesystem::path& path, const Tuning& tuning) {
  return std::make_unique<SiftDatabase>(path, tuning);
}

std::string Database::EngineName() { return "siftdb"; }

}  // namespace siftdb::bench
