#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "bindings/c/callbacks.h"
#include "bindings/c/handles.h"

using siftdb::c::Array;
using siftdb::c::Bytes;
using siftdb::c::ClearResult;
using siftdb::c::FamilyOptionsIn;
using siftdb::c::Guarded;
using siftdb::c::GuardedBytes;
using siftdb::c::GuardedResult;
using siftdb::c::HandleFor;
using siftdb::c::KeySpaceOf;
using siftdb::c::OrDefaults;
using siftdb::c::Required;
using siftdb::c::SharedBy;
using siftdb::c::Visitor;

struct siftdb_table_writer {
  siftdb::TableWriter value;
};

struct siftdb_table_reader {
  siftdb::TableReader value;
};

siftdb_error* siftdb_ingest(siftdb_db* db, size_t count, const char* const* paths, bool link,
                            uint64_t* sequence) {
  ClearResult(sequence);
  return Guarded([&] {
    std::vector<std::filesystem::path> tables;
    for (const char* path : Array(paths, count, "paths"))
      tables.emplace_back(&Required(path, "one of paths"));
    siftdb::SequenceNumber committed{};
    absl::Status ingested = KeySpaceOf(db).Ingest(tables, {.link = link, .sequence = &committed});
    if (sequence != nullptr) *sequence = static_cast<uint64_t>(committed);
    return ingested;
  });
}

siftdb_error* siftdb_table_writer_new(const char* path, const siftdb_options* options,
                                      siftdb_table_writer** writer) {
  return GuardedResult(writer, "writer", [&] {
    const siftdb::TableOptions table = {.filter = FamilyOptionsIn(options).filter,
                                        .compression = OrDefaults(options).compression,
                                        .file_system = OrDefaults(options).file_system};
    return HandleFor<siftdb_table_writer>(
        siftdb::TableWriter::Create(&Required(path, "path"), table));
  });
}

void siftdb_table_writer_free(siftdb_table_writer* writer) { delete writer; }

siftdb_error* siftdb_table_writer_put(siftdb_table_writer* writer, const char* key, size_t key_size,
                                      const char* value, size_t value_size) {
  return Guarded([&] {
    return Required(writer, "writer")
        .value.Put(Bytes(key, key_size, "key"), Bytes(value, value_size, "value"));
  });
}

siftdb_error* siftdb_table_writer_delete(siftdb_table_writer* writer, const char* key,
                                         size_t key_size) {
  return Guarded(
      [&] { return Required(writer, "writer").value.Delete(Bytes(key, key_size, "key")); });
}

uint64_t siftdb_table_writer_size_bytes(const siftdb_table_writer* writer) {
  return writer->value.size_bytes();
}

siftdb_error* siftdb_table_writer_finish(siftdb_table_writer* writer) {
  return Guarded([&] { return Required(writer, "writer").value.Finish(); });
}

siftdb_error* siftdb_table_reader_open(const char* path, const siftdb_memory_file_system* files,
                                       siftdb_table_reader** reader) {
  return GuardedResult(reader, "reader", [&] {
    return HandleFor<siftdb_table_reader>(
        siftdb::TableReader::Open(&Required(path, "path"), SharedBy(files)));
  });
}

void siftdb_table_reader_free(siftdb_table_reader* reader) { delete reader; }

siftdb_error* siftdb_table_reader_get(const siftdb_table_reader* reader, const char* key,
                                      size_t key_size, char** value, size_t* value_size) {
  return GuardedBytes(value, "value", value_size, "value_size", [&] {
    return Required(reader, "reader").value.Get(Bytes(key, key_size, "key"));
  });
}

bool siftdb_table_reader_may_contain(const siftdb_table_reader* reader, const char* key,
                                     size_t key_size) {
  bool answer = true;  // which is never wrong
  siftdb_error_free(
      Guarded([&] { answer = reader->value.MayContain(Bytes(key, key_size, "key")); }));
  return answer;
}

siftdb_error* siftdb_table_reader_scan(const siftdb_table_reader* reader,
                                       const siftdb_read_options* options,
                                       siftdb_scan_visitor visit, void* context) {
  return Guarded([&] {
    return Required(reader, "reader").value.Scan(OrDefaults(options), Visitor(visit, context));
  });
}

uint64_t siftdb_table_reader_key_count(const siftdb_table_reader* reader) {
  return reader->value.key_count();
}
