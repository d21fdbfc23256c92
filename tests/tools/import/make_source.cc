// Usage: make_source DIRECTORY [SETTINGS] < STEPS
//
// Writes a database with LevelDB, or with RocksDB if SIFTDB_WITH_ROCKSDB is defined. SETTINGS is
// "reversed" for a custom comparator. RocksDB also takes "ttl", "timestamps", "custom-merge" or a
// string of its own options. Each line of STEPS is a verb and its operands, with bytes in hex:
//
//   put KEY VALUE, delete KEY, flush, compact
//   fill COUNT BYTES   puts that many values of that size, under scattered keys
//   hold               prints a line, and keeps the database open until the input ends
//   die                ends without closing it
//
// and for RocksDB: merge KEY OPERAND, entity KEY VALUE, delete-range FROM TO, checkpoint PATH,
// drop, and family NAME, which creates the family that the following steps are for.

#include <cstdlib>
#include <iostream>
#include <memory>
#include <random>
#include <sstream>
#include <string>

#ifdef SIFTDB_WITH_ROCKSDB
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/utilities/db_ttl.h>
#include <rocksdb/version.h>
namespace engine = rocksdb;
#else
#include <leveldb/comparator.h>
#include <leveldb/db.h>
namespace engine = leveldb;
#endif

namespace {

using engine::Slice;

void Check(const engine::Status& status) {
  if (status.ok()) return;
  std::cerr << status.ToString() << "\n";
  std::_Exit(1);
}

std::string NextBytes(std::istream& words) {
  std::string hex;
  std::string bytes;
  words >> hex;
  for (size_t at = 0; at + 1 < hex.size(); at += 2)  // so "-" is the empty string
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return bytes;
}

struct Reversed final : engine::Comparator {
  const char* Name() const override { return "test.Reversed"; }
  int Compare(const Slice& a, const Slice& b) const override { return b.compare(a); }
  void FindShortestSeparator(std::string* /*start*/, const Slice& /*limit*/) const override {}
  void FindShortSuccessor(std::string* /*key*/) const override {}
};
const Reversed kReversed;

#ifdef SIFTDB_WITH_ROCKSDB

struct Prepend final : rocksdb::AssociativeMergeOperator {
  const char* Name() const override { return "test.Prepend"; }
  bool Merge(const Slice& /*key*/, const Slice* old, const Slice& operand, std::string* merged,
             rocksdb::Logger* /*logger*/) const override {
    *merged = operand.ToString() + (old != nullptr ? old->ToString() : "");
    return true;
  }
};

class Writer {
 public:
  Writer(const std::string& path, const std::string& settings) {
    options_.create_if_missing = true;
    if (settings == "reversed") options_.comparator = &kReversed;
    if (settings == "custom-merge") options_.merge_operator = std::make_shared<Prepend>();
    if (settings == "timestamps") {
      Check(rocksdb::Comparator::CreateFromString({}, "leveldb.BytewiseComparator.u64ts",
                                                  &options_.comparator));
    }
    if (settings.find('=') != std::string::npos)
      Check(rocksdb::GetOptionsFromString(rocksdb::Options(options_), settings, &options_));
    if (settings == "ttl") {
      rocksdb::DBWithTTL* db = nullptr;
      Check(rocksdb::DBWithTTL::Open(options_, path, &db, 3600));
      db_.reset(db);
    } else {
#if ROCKSDB_MAJOR >= 10
      Check(rocksdb::DB::Open(options_, path, &db_));
#else
      rocksdb::DB* db = nullptr;
      Check(rocksdb::DB::Open(options_, path, &db));
      db_.reset(db);
#endif
    }
    family_ = db_->DefaultColumnFamily();
  }

  void Put(const Slice& key, const Slice& value) { Check(db_->Put({}, family_, key, value)); }

  void Do(const std::string& verb, const std::string& first, const std::string& second) {
    if (verb == "delete") Check(db_->Delete({}, family_, first));
    if (verb == "delete-range") Check(db_->DeleteRange({}, family_, first, second));
    if (verb == "merge") Check(db_->Merge({}, family_, first, second));
    if (verb == "entity") Check(db_->PutEntity({}, family_, first, {{"", second}, {"size", "9"}}));
    if (verb == "flush") Check(db_->Flush({}, family_));
    if (verb == "drop") Check(db_->DropColumnFamily(family_));
    if (verb == "compact") {
      rocksdb::CompactRangeOptions whole;
      whole.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
      Check(db_->CompactRange(whole, family_, nullptr, nullptr));
    }
    if (verb == "family") {
      Check(db_->CreateColumnFamily(options_, first, &family_));
      handles_.emplace_back(family_);
    }
    if (verb == "checkpoint") {
      rocksdb::Checkpoint* checkpoint = nullptr;
      Check(rocksdb::Checkpoint::Create(db_.get(), &checkpoint));
      Check(std::unique_ptr<rocksdb::Checkpoint>(checkpoint)->CreateCheckpoint(first));
    }
  }

 private:
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> handles_;
  rocksdb::ColumnFamilyHandle* family_;
};

#else

class Writer {
 public:
  Writer(std::string path, const std::string& settings) : path_(std::move(path)) {
    options_.create_if_missing = true;
    if (settings == "reversed") options_.comparator = &kReversed;
    Reopen();
  }

  void Put(const Slice& key, const Slice& value) { Check(db_->Put({}, key, value)); }

  void Do(const std::string& verb, const std::string& first, const std::string& /*second*/) {
    if (verb == "delete") Check(db_->Delete({}, first));
    if (verb == "flush") Reopen();  // which leaves a table in level 0
    if (verb == "compact") db_->CompactRange(nullptr, nullptr);
  }

 private:
  void Reopen() {
    db_.reset();
    leveldb::DB* db = nullptr;
    Check(leveldb::DB::Open(options_, path_, &db));
    db_.reset(db);
  }

  const std::string path_;
  leveldb::Options options_;
  std::unique_ptr<leveldb::DB> db_;
};

#endif

// Each value is half noise, so it compresses to about half.
void Fill(Writer& writer, std::istream& words) {
  size_t count = 0;
  size_t bytes = 0;
  words >> count >> bytes;
  std::mt19937_64 random(count);
  std::string value(bytes, '.');
  for (size_t index = 0; index < count; ++index) {
    for (size_t at = 0; at < bytes / 2; ++at) value[at] = static_cast<char>(random());
    writer.Put(std::to_string(random()), value);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Writer writer(argv[1], argc > 2 ? argv[2] : "");
  for (std::string line, verb; std::getline(std::cin, line);) {
    std::istringstream words(line);
    words >> verb;
    if (verb == "die") std::_Exit(0);
    if (verb == "hold") std::cout << "open\n" << std::flush;
    if (verb == "fill") Fill(writer, words);
    const std::string first = NextBytes(words);
    const std::string second = NextBytes(words);
    if (verb == "put") writer.Put(first, second);
    writer.Do(verb, first, second);
  }
}
