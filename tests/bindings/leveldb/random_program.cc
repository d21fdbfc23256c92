// Makes random calls through LevelDB's interface and prints every answer, so that its output on two
// libraries can be compared.
//
// Usage: random_program DIRECTORY SEED STEPS

#include <leveldb/db.h>
#include <leveldb/write_batch.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <utility>

namespace {

std::string Digest(const leveldb::Slice& bytes) {
  return std::to_string(bytes.size()) + ":" +
         std::to_string(std::hash<std::string>()(bytes.ToString()));
}

struct BatchPrinter : leveldb::WriteBatch::Handler {
  void Put(const leveldb::Slice& key, const leveldb::Slice& value) override {
    std::cout << " +" << Digest(key) << '=' << Digest(value);
  }
  void Delete(const leveldb::Slice& key) override { std::cout << " -" << Digest(key); }
};

class RandomProgram {
 public:
  RandomProgram(std::string path, uint64_t seed) : path_(std::move(path)), random_(seed) { Open(); }
  ~RandomProgram() { Close(); }

  void Step() {
    const size_t roll = Below(2000);
    if (roll < 600) return Write();
    if (roll < 1000) return Read();
    if (roll < 1300) return UseBatch();
    if (roll < 1940) return UseIterator();
    if (roll < 1994) return ReplaceSnapshot();
    if (roll < 1998) return Compact();
    Close();
    if (Below(8) == 0) Print("destroy", leveldb::DestroyDB(path_, {}));
    Open();
  }

 private:
  static void Print(const char* call, const leveldb::Status& status) {
    std::cout << call << ' ' << status.ToString() << '\n';
  }

  size_t Below(size_t limit) { return random_() % limit; }

  // Few enough to repeat, with many that are prefixes of others.
  std::string Key() {
    constexpr std::array kLetters = {'\0', 'a', 'b', '\x7f', '\x80', '\xff'};
    std::string key(Below(20) == 0 ? 300 : 0, 'a');
    for (size_t left = Below(5); left > 0; --left) key += kLetters[Below(kLetters.size())];
    return key;
  }

  std::string Value() {
    const size_t size = Below(30) == 0 ? Below(20'000) : Below(200);
    return (std::to_string(random_()) + std::string(size, 'v')).substr(0, size);
  }

  leveldb::ReadOptions Reading() {
    leveldb::ReadOptions options;
    options.fill_cache = Below(2) == 0;
    if (Below(3) == 0) options.snapshot = snapshots_[Below(snapshots_.size())];
    return options;
  }

  void Open() {
    leveldb::Options options;
    options.create_if_missing = true;
    options.write_buffer_size = Below(2) == 0 ? 64 << 10 : 1 << 20;
    options.compression = Below(2) == 0 ? leveldb::kNoCompression : leveldb::kSnappyCompression;
    leveldb::DB* db = nullptr;
    Print("open", leveldb::DB::Open(options, path_, &db));
    if (db == nullptr) std::exit(EXIT_FAILURE);
    db_.reset(db);
    for (auto& it : iterators_) it.reset(db_->NewIterator({}));
    for (auto& snapshot : snapshots_) snapshot = db_->GetSnapshot();
  }

  void Close() {
    iterators_[0].reset(db_->NewIterator({}));
    for (iterators_[0]->SeekToFirst(); iterators_[0]->Valid(); iterators_[0]->Next())
      PrintEntry(*iterators_[0]);
    iterators_ = {};
    for (const leveldb::Snapshot* snapshot : snapshots_) db_->ReleaseSnapshot(snapshot);
    db_.reset();
  }

  void Write() {
    const std::string key = Key();
    Print("write", Below(3) == 0 ? db_->Delete({}, key) : db_->Put({}, key, Value()));
  }

  void Read() {
    const std::string key = Key();
    std::string value = "untouched";
    Print("get", db_->Get(Reading(), key, &value));
    std::cout << Digest(value) << '\n';
  }

  void UseBatch() {
    const size_t chosen = Below(2);
    leveldb::WriteBatch& batch = batches_[chosen];
    const std::string key = Key();
    const size_t roll = Below(20);
    if (roll < 9) batch.Put(key, Value());
    if (roll >= 9 && roll < 13) batch.Delete(key);
    if (roll == 13 && batch.ApproximateSize() < 50'000) batch.Append(batches_[1 - chosen]);
    if (roll == 14) batch = batches_[1 - chosen];
    if (roll == 15 || roll == 16) batch.Clear();
    if (roll > 16) Print("batch", db_->Write({}, &batch));
    BatchPrinter printer;
    Print(" iterate", batch.Iterate(&printer));
    std::cout << batch.ApproximateSize() << '\n';
  }

  void UseIterator() {
    std::unique_ptr<leveldb::Iterator>& it = iterators_[Below(iterators_.size())];
    const size_t roll = Below(20);
    if (roll == 0) it.reset(db_->NewIterator(Reading()));
    if (roll == 1) it->SeekToFirst();
    if (roll == 2) it->SeekToLast();
    if (roll > 2 && roll < 6) it->Seek(Key());
    if (roll == 6 && it->Valid()) it->Seek(it->key().ToString());
    if (roll > 6 && it->Valid()) roll % 2 == 0 ? it->Next() : it->Prev();
    PrintEntry(*it);
  }

  static void PrintEntry(const leveldb::Iterator& it) {
    if (it.Valid()) std::cout << Digest(it.key()) << '=' << Digest(it.value());
    Print(" iterator", it.status());
  }

  void ReplaceSnapshot() {
    db_->ReleaseSnapshot(std::exchange(snapshots_[Below(snapshots_.size())], db_->GetSnapshot()));
  }

  void Compact() {
    const std::array<std::string, 2> keys = {Key(), Key()};
    const std::array<leveldb::Slice, 2> ends = {keys[0], keys[1]};
    const leveldb::Slice* const begin = Below(3) == 0 ? nullptr : &ends[0];
    db_->CompactRange(begin, Below(3) == 0 ? nullptr : &ends[1]);
  }

  const std::string path_;
  std::mt19937_64 random_;
  std::unique_ptr<leveldb::DB> db_;
  std::array<std::unique_ptr<leveldb::Iterator>, 3> iterators_;
  std::array<const leveldb::Snapshot*, 3> snapshots_ = {};
  std::array<leveldb::WriteBatch, 2> batches_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: random_program DIRECTORY SEED STEPS\n";
    return EXIT_FAILURE;
  }
  RandomProgram program(argv[1], std::stoull(argv[2]));
  for (int left = std::stoi(argv[3]); left > 0; --left) program.Step();
}
