// The comparison's program for LMDB, the ceiling for reads: it has no compression, no checksums and
// no bound on memory. Each write is a transaction, made in a writable mapping.

#include <lmdb.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "bench/compare/checked_session.h"
#include "bench/compare/driver.h"

namespace siftdb::bench {
namespace {

void CheckCode(int code) {
  if (code != MDB_SUCCESS) [[unlikely]]
    Fail(mdb_strerror(code));
}

bool Found(int code) {
  if (code == MDB_NOTFOUND) return false;
  CheckCode(code);
  return true;
}

// LMDB's calls take pointers to mutable bytes, but do not change them.
MDB_val ToVal(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }
std::string_view ToView(const MDB_val& bytes) {
  return {static_cast<const char*>(bytes.mv_data), bytes.mv_size};
}

class LmdbClient {
 public:
  LmdbClient(MDB_env* environment, Durability durability)
      : environment_(environment), durability_(durability) {
    CheckCode(mdb_txn_begin(environment_, nullptr, MDB_RDONLY, &reader_));
    CheckCode(mdb_dbi_open(reader_, nullptr, 0, &table_));
    CheckCode(mdb_cursor_open(reader_, table_, &cursor_));
  }
  LmdbClient(const LmdbClient&) = delete;
  LmdbClient& operator=(const LmdbClient&) = delete;
  ~LmdbClient() {
    mdb_cursor_close(cursor_);
    mdb_txn_abort(reader_);
  }

  void Put(std::string_view key, std::string_view value) {
    mdb_txn_reset(reader_);
    MDB_txn* writer = nullptr;
    CheckCode(mdb_txn_begin(environment_, nullptr, 0, &writer));
    key_ = ToVal(key);
    value_ = ToVal(value);
    CheckCode(mdb_put(writer, table_, &key_, &value_, 0));
    CheckCode(mdb_txn_commit(writer));
    if (durability_ == Durability::kSynced) CheckCode(mdb_env_sync(environment_, /*force=*/1));
  }

  std::optional<std::string_view> Get(std::string_view key) {
    RenewReader();
    key_ = ToVal(key);
    if (!Found(mdb_get(reader_, table_, &key_, &value_))) return std::nullopt;
    return value();
  }

  bool Seek(std::string_view key) {
    RenewReader();
    CheckCode(mdb_cursor_renew(reader_, cursor_));
    key_ = ToVal(key);
    return Found(mdb_cursor_get(cursor_, &key_, &value_, MDB_SET_RANGE));
  }

  bool Next() { return Found(mdb_cursor_get(cursor_, &key_, &value_, MDB_NEXT)); }

  std::string_view key() const { return ToView(key_); }
  std::string_view value() const { return ToView(value_); }

 private:
  // Each read sees the latest writes. An old reader would also keep a writer from reusing pages.
  void RenewReader() {
    mdb_txn_reset(reader_);
    CheckCode(mdb_txn_renew(reader_));
  }

  MDB_env* environment_;
  Durability durability_;
  MDB_txn* reader_ = nullptr;
  MDB_dbi table_ = 0;
  MDB_cursor* cursor_ = nullptr;
  MDB_val key_ = {};
  MDB_val value_ = {};
};

class LmdbStore final : public Store {
 public:
  LmdbStore(const std::filesystem::path& path, const StoreOptions& /*options*/) {
    constexpr size_t kMapBytes = size_t{64} << 30;
    MDB_env* environment = nullptr;
    CheckCode(mdb_env_create(&environment));
    environment_.reset(environment);
    CheckCode(mdb_env_set_mapsize(environment, kMapBytes));
    CheckCode(mdb_env_open(environment, path.c_str(), MDB_NOSYNC | MDB_WRITEMAP | MDB_NOTLS, 0644));
  }

  std::unique_ptr<Session> NewSession(Durability durability) override {
    return std::make_unique<CheckedSession<LmdbClient>>(environment_.get(), durability);
  }

  // A B+-tree is always one sorted run.
  void WaitForCompactions() override {}
  void Compact() override {}

 private:
  std::unique_ptr<MDB_env, decltype(&mdb_env_close)> environment_{nullptr, mdb_env_close};
};

}  // namespace
}  // namespace siftdb::bench

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  return bench::RunDriver(
      argc, argv,
      {.name = "lmdb",
       .version = absl::StrCat(MDB_VERSION_MAJOR, ".", MDB_VERSION_MINOR, ".", MDB_VERSION_PATCH),
       .open = bench::OpenStore<bench::LmdbStore>});
}
