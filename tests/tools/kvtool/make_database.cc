// make_database SCENE PATH [NUMBER]
//
// Makes what kvtool's own commands cannot. Each scene is a function here.

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <thread>

#include "absl/strings/str_format.h"
#include "db/files/new_tables.h"
#include "db/recovery/database_builder.h"
#include "siftdb/db.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;

std::string RowKey(int row) { return absl::StrFormat("row%04d", row); }

absl::Status PutRows(KeySpace& space, int first, int end, const std::string& tag) {
  for (int row = first; row < end; ++row)
    SIFTDB_RETURN_IF_ERROR(space.Put(RowKey(row), absl::StrFormat("%s%17d", tag, row)));
  return absl::OkStatus();
}

// One table of many blocks, with every byte as a key and a value, and a key with several entries.
absl::Status OneTable(const std::string& path, int filter_bits_per_key) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db,
                          DB::Open(path, {.filter_bits_per_key = 1.0 * filter_bits_per_key}));
  SIFTDB_RETURN_IF_ERROR(db->Put("gone", "old"));
  const Snapshot keeps_the_old_value = db->GetSnapshot();
  SIFTDB_RETURN_IF_ERROR(db->Delete("gone"));

  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  SIFTDB_RETURN_IF_ERROR(db->Put("bytes", every_byte));
  for (const char byte : every_byte) {
    SIFTDB_RETURN_IF_ERROR(db->Put(std::string(1, byte), std::string(2, byte)));
  }
  SIFTDB_RETURN_IF_ERROR(PutRows(*db, 0, 5000, "   "));
  SIFTDB_RETURN_IF_ERROR(db->Flush());
  return db->Close();
}

class OwnOperator final : public MergeOperator {
 public:
  std::string_view name() const override { return "unknown to kvtool"; }
  absl::Status Apply(std::string_view /*key*/, std::string_view operand, bool /*exists*/,
                     std::string& value) const override {
    value += operand;
    return absl::OkStatus();
  }
};

absl::Status AddFamilies(DB& db) {
  SIFTDB_ASSIGN_OR_RETURN(Family lists,
                          db.CreateFamily("lists", {.compression = Compression::kZstd,
                                                    .merge_operator = AppendOperator(",")}));
  SIFTDB_RETURN_IF_ERROR(lists.Put("list", "a"));
  SIFTDB_RETURN_IF_ERROR(lists.Flush());
  SIFTDB_RETURN_IF_ERROR(lists.Merge("list", "b"));
  SIFTDB_ASSIGN_OR_RETURN(
      Family own, db.CreateFamily("own", {.merge_operator = std::make_shared<OwnOperator>()}));
  SIFTDB_RETURN_IF_ERROR(own.Merge("sum", "1"));
  SIFTDB_ASSIGN_OR_RETURN(Family cache, db.CreateFamily("cache", {.time_to_live = 1000h}));
  return cache.Put("fresh", "yes");
}

// Rows 0 to 3999 are "old" in the last level. In level 0, 1000 to 2999 are "new" and 3500 to 3599
// are deleted by a range. The log has the rest.
absl::Status Layers(const std::string& path, int /*unused*/) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db, DB::Open(path));
  SIFTDB_RETURN_IF_ERROR(PutRows(*db, 0, 4000, "old"));
  SIFTDB_RETURN_IF_ERROR(db->Compact());
  SIFTDB_RETURN_IF_ERROR(PutRows(*db, 1000, 3000, "new"));
  SIFTDB_RETURN_IF_ERROR(db->DeleteRange(RowKey(3500), RowKey(3600)));
  SIFTDB_RETURN_IF_ERROR(db->Flush());
  SIFTDB_RETURN_IF_ERROR(AddFamilies(*db));
  SIFTDB_RETURN_IF_ERROR(db->Delete(RowKey(1)));
  SIFTDB_RETURN_IF_ERROR(db->Put(RowKey(2), "brief", {.time_to_live = 1ms}));
  SIFTDB_RETURN_IF_ERROR(db->DeleteRange(RowKey(10), RowKey(20)));
  SIFTDB_RETURN_IF_ERROR(PutRows(*db, 3550, 3560, "log"));
  std::this_thread::sleep_for(2ms);
  return db->Close();
}

// Merged values: "whole" expires at once, and with `in_parts`, "parts" loses its start first.
absl::Status ExpiringOperands(const std::string& path, int in_parts) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db, DB::Open(path, {.merge_operator = AppendOperator(",")}));
  SIFTDB_RETURN_IF_ERROR(db->Put("whole", "a"));
  SIFTDB_RETURN_IF_ERROR(db->Merge("whole", "b", {.time_to_live = 1000h}));
  if (in_parts != 0) {
    SIFTDB_RETURN_IF_ERROR(db->Put("parts", "a", {.time_to_live = 1000h}));
    SIFTDB_RETURN_IF_ERROR(db->Merge("parts", "b"));
  }
  return db->Close();
}

absl::Status Standalone(const std::string& path, int first_row) {
  SIFTDB_ASSIGN_OR_RETURN(TableWriter writer, TableWriter::Create(path));
  for (int row = first_row; row < first_row + 2; ++row)
    SIFTDB_RETURN_IF_ERROR(writer.Put(RowKey(row), absl::StrFormat("from %d", first_row)));
  return writer.Finish();
}

// Ends as a killed process does, so the manifest's edit log stays. Rows 0 to 999 are in a table and
// the rest is in the log: "kept" is created, "gone" is created and dropped, and "last" is put.
absl::Status Crashed(const std::string& path, int /*unused*/) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db, DB::Open(path));
  SIFTDB_RETURN_IF_ERROR(PutRows(*db, 0, 1000, "old"));
  SIFTDB_RETURN_IF_ERROR(db->Flush());
  for (const char* name : {"kept", "gone"}) {
    SIFTDB_ASSIGN_OR_RETURN(Family family, db->CreateFamily(name, {.time_to_live = 1000h}));
    SIFTDB_RETURN_IF_ERROR(family.Put("in", name));
  }
  SIFTDB_RETURN_IF_ERROR(db->DropFamily("gone"));
  SIFTDB_RETURN_IF_ERROR(db->Put("last", "yes", {.sync = true}));
  SIFTDB_RETURN_IF_ERROR(db->WaitForCompactions());  // or the exit may cut a new spare log short
  std::_Exit(0);
}

// Lays tables out by hand, in shapes that a compaction would not leave alone.
absl::Status Build(const std::string& path,
                   absl::FunctionRef<absl::Status(internal::DatabaseBuilder&)> add_tables) {
  SIFTDB_RETURN_IF_ERROR(internal::PosixFileSystem().CreateDirectories(path));
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, internal::PosixFileSystem().OpenDirectory(path));
  internal::DatabaseBuilder builder(directory, internal::DatabaseId{7}, internal::FileNumber{1});
  builder.AddFamily(
      {.settings = {{.write_buffer_size = 64 << 10}}, .flushed_sequence = internal::Sequence{100}});
  SIFTDB_RETURN_IF_ERROR(add_tables(builder));
  return builder.Finish({}, std::nullopt);
}

struct Rows {
  int first;
  int end;
  uint64_t sequence;  // is also their value
  int first_live = first;
};

absl::Status AddTable(internal::DatabaseBuilder& builder, int level, const Rows& rows) {
  internal::NewRun run(builder.tables(), {}, internal::NewRun::kAnySize);
  const std::string value = absl::StrFormat("%20d", rows.sequence);
  const internal::Entry entry{internal::Sequence{rows.sequence}, internal::EntryKind::kValue,
                              value};
  for (int row = rows.first; row < rows.end; ++row)
    SIFTDB_RETURN_IF_ERROR(run.Add(RowKey(row), {&entry, 1}));
  SIFTDB_ASSIGN_OR_RETURN(const auto tables, run.Finish());
  builder.AddTable(internal::LiveTable(tables.front()->handle(), RowKey(rows.first_live)),
                   {level, internal::Epoch{level == 0 ? rows.sequence : 0}});
  return absl::OkStatus();
}

// So many runs in level 0, each of two tables, whose file numbers say nothing of their order.
absl::Status Runs(const std::string& path, int runs) {
  return Build(path, [&](internal::DatabaseBuilder& builder) {
    for (int run = 0; run < runs; ++run) {
      const uint64_t sequence = (run + runs / 2) % runs + 1;
      SIFTDB_RETURN_IF_ERROR(AddTable(builder, 0, {1000, 2000, sequence}));
      SIFTDB_RETURN_IF_ERROR(AddTable(builder, 0, {0, 1000, sequence}));
    }
    return absl::OkStatus();
  });
}

// A table in level 0 whose rows before 1000 no longer count, over one that has the rows from 500.
absl::Status Trimmed(const std::string& path, int /*unused*/) {
  return Build(path, [&](internal::DatabaseBuilder& builder) {
    SIFTDB_RETURN_IF_ERROR(AddTable(builder, 0, {0, 2000, 2, 1000}));
    return AddTable(builder, internal::kLastLevel, {500, 2000, 1});
  });
}

// Dies with a synced value under each of two keys, and then a batch that makes one of them large.
absl::Status LoggedValues(const std::string& path, int is_synced) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db, DB::Open(path));
  SIFTDB_RETURN_IF_ERROR(db->Put("large", "synced"));
  SIFTDB_RETURN_IF_ERROR(db->Put("small", "synced", {.sync = true}));
  WriteBatch batch;
  batch.Put("large", std::string(10'000, 'v'));
  batch.Put("small", "v");
  SIFTDB_RETURN_IF_ERROR(db->Write(batch));
  if (is_synced != 0) SIFTDB_RETURN_IF_ERROR(db->SyncLog());
  std::_Exit(0);
}

// Flushes and compacts all the time, for as long as its parent lives. Prints a line once it has
// written every row.
absl::Status Churn(const std::string& path, int rows) {
  SIFTDB_ASSIGN_OR_RETURN(const auto db, DB::Open(path, {.write_buffer_size = 64 << 10}));
  SIFTDB_RETURN_IF_ERROR(PutRows(*db, 0, rows, "any"));
  std::cout << "ready\n" << std::flush;
  for (const pid_t parent = getppid(); getppid() == parent; std::this_thread::sleep_for(1ms)) {
    SIFTDB_RETURN_IF_ERROR(PutRows(*db, 0, rows, "any"));
    SIFTDB_RETURN_IF_ERROR(db->SyncLog());
  }
  return db->Close();
}

}  // namespace
}  // namespace siftdb::test

int main(int argc, char** argv) {
  namespace test = siftdb::test;
  const std::map<std::string, absl::Status (*)(const std::string&, int)> scenes = {
      {"one-table", test::OneTable},
      {"layers", test::Layers},
      {"expiring-operands", test::ExpiringOperands},
      {"standalone", test::Standalone},
      {"crashed", test::Crashed},
      {"logged-values", test::LoggedValues},
      {"runs", test::Runs},
      {"trimmed", test::Trimmed},
      {"churn", test::Churn}};
  if (argc < 3 || !scenes.contains(argv[1])) return 2;
  const absl::Status status = scenes.at(argv[1])(argv[2], argc > 3 ? std::stoi(argv[3]) : 0);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
