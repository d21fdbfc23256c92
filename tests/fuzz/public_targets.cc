// Whole files, through the public calls: what the decoders accept must also be safe to merge,
// expire, compact and ingest.

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "db/api/open.h"
#include "db/format/manifest_state.h"
#include "tests/fuzz/targets.h"
#include "tests/support/inline_executor.h"
#include "tests/support/manual_clock.h"
#include "tests/table/faults.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {

using namespace internal;

namespace {

constexpr std::string_view kNextTable = "<table>";

// A database's directory in memory.
class Scratch {
 public:
  Scratch() {
    Require(file_system().CreateDirectories("/db").ok(), "there is a directory");
    directory_ = file_system().OpenDirectory("/db").value();
  }

  const std::shared_ptr<MemoryFileSystem>& memory() const { return memory_; }

  std::string Read(const std::string& name) { return ReadWholeFile(*directory_, name).value(); }

  void Write(const std::string& name, std::string_view bytes) {
    Require(directory_->Remove(name).ok() &&
                directory_->Create(name, WriteMode::kPlain).value()->Append(bytes, {}).ok(),
            "the file is written");
  }

  absl::StatusOr<std::unique_ptr<DB>> Open(bool read_only = false) {
    return OpenDatabase("/db",
                        {.read_only = read_only,
                         .write_buffer_size = kMinWriteBufferBytes,
                         .compression = Compression::kNone,
                         .merge_operator = AppendOperator()},
                        {&file_system(), &clock_, std::make_shared<InlineExecutor>()});
  }

 private:
  FileSystem& file_system() { return FileSystem::Of(memory_.get()); }

  const std::shared_ptr<MemoryFileSystem> memory_ = std::make_shared<MemoryFileSystem>();
  std::shared_ptr<Directory> directory_;
  ManualClock clock_;
};

// Keys out of order can give wrong answers, which only `FaultsOf` is bound to notice. So this
// asks no more than that each read ends, and fails in no other way than bad bytes may.
bool Reads(DB& db) {
  constexpr int kMaxSteps = 100;
  bool sound = true;
  Iterator it = db.NewIterator();
  it.SeekToFirst();
  for (int step = 0; step < kMaxSteps && it.Valid(); ++step, it.Next()) {
    sound &= Accepted(db.Contains(it.key()).status());
    Iterator by_prefix = db.NewIterator({.prefix = std::string(it.key())});
    by_prefix.SeekToLast();
    sound &= Accepted(by_prefix.status());
  }
  sound &= Accepted(it.status());
  it.SeekToLast();
  for (int step = 0; step < kMaxSteps && it.Valid(); ++step) it.Prev();
  return Accepted(it.status()) && Accepted(db.ApproximateSize("b", "d").status()) && sound;
}

bool Rewrites(DB& db) {
  return Accepted(db.RebuildFilters({.kind = FilterKind::kRibbon, .prefix_length = 1})) &&
         Accepted(db.Compact()) && Reads(db);
}

std::vector<std::string> StandaloneSeeds() {
  std::vector<std::string> seeds;
  for (TableOptions options :
       {TableOptions{{.kind = FilterKind::kRibbon, .prefix_length = 1}, Compression::kZstd},
        TableOptions{.compression = Compression::kNone}}) {
    Scratch scratch;
    options.file_system = scratch.memory();
    TableWriter writer = TableWriter::Create("/db/table", options).value();
    Require(writer.Put("apple", std::string(100, 'x')).ok() && writer.Delete("banana").ok() &&
                writer.Put("cherry", "").ok() && writer.Finish().ok(),
            "the table is written");
    seeds.push_back(scratch.Read("table"));
  }
  return seeds;
}

bool FuzzStandalone(std::string_view input) {
  std::string bytes(input);
  RepairTable(bytes);
  Scratch scratch;
  const std::unique_ptr<DB> db = scratch.Open().value();
  scratch.Write("table", bytes);
  const absl::StatusOr<TableReader> reader = TableReader::Open("/db/table", scratch.memory());
  if (absl::IsFailedPrecondition(reader.status()) || !Accepted(reader.status())) return false;
  const absl::Status scanned = reader->Scan({}, [&](std::string_view key, std::string_view) {
    const absl::Status found = reader->Get(key).status();
    return absl::IsNotFound(found) || Accepted(found);
  });
  Require(db->Put("banana", "old").ok(), "the database takes a write");
  return Accepted(db->Ingest({"/db/table"})) && Reads(*db) && Rewrites(*db) && Accepted(scanned);
}

// Leaves a table in the last level, one in level 0, and one of range deletions.
ManifestState MakeEveryKindOfTable(Scratch& scratch) {
  const WriteOptions brief = {.time_to_live = std::chrono::hours(1)};
  const std::unique_ptr<DB> db = scratch.Open().value();
  absl::Status status;
  for (char key = 'a'; key <= 'p'; ++key) status.Update(db->Put({&key, 1}, "old"));
  status.Update(db->Compact());
  const Snapshot snapshot = db->GetSnapshot();
  status.Update(db->Merge("a", "1"));
  status.Update(db->Merge("a", "2", brief));
  status.Update(db->Put("b", "brief", brief));
  status.Update(db->DeleteRange("c", "d"));
  status.Update(db->Flush());
  status.Update(db->Close());
  Require(status.ok(), "the database is written");
  return ManifestState::Decode(scratch.Read(kManifestName)).value();
}

std::string NameOf(const FileMetadata& table, const ManifestState& manifest) {
  return FileName{FileKind::kTable, table.number, manifest.database}.ToString();
}

// Those three tables, with separators between.
std::vector<std::string> TreeSeeds() {
  Scratch scratch;
  const ManifestState manifest = MakeEveryKindOfTable(scratch);
  Require(manifest.families.at(FamilyId::kDefault).tables.size() == 3,
          "no table has been compacted away");
  std::string seed;
  for (const auto& [number, table] : manifest.families.at(FamilyId::kDefault).tables) {
    seed.append(scratch.Read(NameOf(table, manifest))).append(kNextTable);
  }
  return {seed};
}

bool FuzzTree(std::string_view input) {
  Scratch scratch;
  ManifestState manifest = MakeEveryKindOfTable(scratch);
  bool verified = true;
  for (auto& [number, listed] : manifest.families.at(FamilyId::kDefault).tables) {
    std::string bytes(input.substr(0, input.find(kNextTable)));
    input.remove_prefix(std::min(input.size(), bytes.size() + kNextTable.size()));
    RepairTable(bytes);
    SimulatedFileSystem files;
    const auto table = OpenTable(files, bytes);
    if (!Accepted(table.status())) return false;
    verified &= FaultsOf(**table).empty();
    listed.id = (*table)->file().footer().id;
    listed.size_bytes = bytes.size();
    listed.bounds.reset();
    scratch.Write(NameOf(listed, manifest), bytes);
  }
  scratch.Write(kManifestName, manifest.Encode());
  // A writer trusts its own tables once their checksums match.
  const absl::StatusOr<std::unique_ptr<DB>> db = scratch.Open(/*read_only=*/!verified);
  return Accepted(db.status()) && Reads(**db) && verified && Rewrites(**db);
}

}  // namespace

std::vector<FuzzTarget> PublicFuzzTargets() {
  return {{"ingest", StandaloneSeeds, FuzzStandalone}, {"tree", TreeSeeds, FuzzTree}};
}

}  // namespace siftdb::test
