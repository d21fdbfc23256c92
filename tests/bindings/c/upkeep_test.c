#include <string.h>

#include "tests/bindings/c/fruit.h"

// Each test starts with an empty file system in memory, and options that name it.
static siftdb_memory_file_system* files;
static siftdb_options* options;

static void NoteBackup(void* notes, const siftdb_backup_info* info, const siftdb_error* damage) {
  CHECK(damage == NULL && info->files > 0 && info->size_bytes > 0 && info->time_unix_ms > 0);
  Note(notes, &"012"[info->id], 1);
}

static void BackupsRestoreTheirMoments(void) {
  siftdb_db *db = OpenFruit(options), *restored;
  siftdb_backup_info made, found;
  int calls = 0;
  CHECK_OK(siftdb_backup(db, "backups", NULL, NULL, &made));
  CHECK(made.id == 1 && made.sequence == 3 && made.copied_bytes > 0);
  CHECK_OK(siftdb_delete(db, NULL, BYTES("apple")));
  CHECK_OK(siftdb_backup(db, "backups", NULL, NULL, NULL));
  CHECK_OK(siftdb_close(db));

  siftdb_backups* backups;
  Notes notes = {{0}};
  CHECK_OK(siftdb_backups_new("backups", files, &backups));
  CHECK_OK(siftdb_backups_list(backups, NoteBackup, &notes));
  CHECK(Noted(&notes, "1 2 "));
  CHECK_OK(siftdb_backups_verify(backups, 0, NULL, NULL));
  CHECK_ERROR(siftdb_backups_verify(backups, 2, Cancel, &calls), SIFTDB_CANCELLED, "");
  CHECK_OK(siftdb_backups_restore(backups, "latest", 0, NULL, NULL, &found));
  CHECK_OK(siftdb_backups_restore(backups, "first", 1, NULL, NULL, NULL));
  CHECK_OK(siftdb_open("first", options, &restored));
  CHECK(calls == 1 && found.id == 2 && Holds(restored, NULL, "apple", "red"));
  CHECK_OK(siftdb_close(restored));
  CHECK_OK(siftdb_backups_prune(backups, 1));
  CHECK_ERROR(siftdb_backups_verify(backups, 1, NULL, NULL), SIFTDB_FAILED_PRECONDITION, "");
  siftdb_backups_free(backups);
}

static void ATableIsWrittenReadAndIngested(void) {
  siftdb_table_writer* writer;
  CHECK_OK(siftdb_table_writer_new("/table", options, &writer));
  CHECK_OK(siftdb_table_writer_delete(writer, BYTES("apple")));
  CHECK_OK(siftdb_table_writer_put(writer, BYTES("fig"), BYTES("blue")));
  CHECK_ERROR(siftdb_table_writer_put(writer, BYTES("date"), BYTES("")), SIFTDB_INVALID_ARGUMENT,
              "");

  CHECK_OK(siftdb_table_writer_finish(writer));
  siftdb_table_writer_free(writer);

  static const char filler[10000];
  CHECK_OK(siftdb_table_writer_new("/unfinished", options, &writer));
  for (const char* key = "abc"; *key != '\0'; ++key)
    CHECK_OK(siftdb_table_writer_put(writer, key, 1, filler, sizeof filler));
  CHECK(siftdb_table_writer_size_bytes(writer) >= sizeof filler);
  siftdb_table_writer_free(writer);

  siftdb_table_reader* reader;
  char* value;
  size_t size;
  Notes notes = {{0}};
  CHECK_ERROR(siftdb_table_reader_open("/unfinished", files, &reader), SIFTDB_FAILED_PRECONDITION,
              "unfinished");
  CHECK_OK(siftdb_table_reader_open("/table", files, &reader));
  CHECK(siftdb_table_reader_key_count(reader) == 2);
  CHECK(siftdb_table_reader_may_contain(reader, BYTES("fig")) &&
        !siftdb_table_reader_may_contain(reader, BYTES("pear")));
  CHECK_OK(siftdb_table_reader_get(reader, BYTES("fig"), &value, &size));
  CHECK(Same(value, size, "blue"));
  siftdb_free(value);
  CHECK_OK(siftdb_table_reader_scan(reader, NULL, NoteEntry, &notes));
  CHECK(Noted(&notes, "fig blue "));
  siftdb_table_reader_free(reader);

  siftdb_db* db = OpenFruit(options);
  const char* paths[] = {"/table", NULL};
  uint64_t ingested, copied;
  CHECK_ERROR(siftdb_ingest(db, 2, paths, false, NULL), SIFTDB_INVALID_ARGUMENT,
              "one of paths is NULL");
  CHECK_OK(siftdb_ingest(db, 1, paths, true, &ingested));
  CHECK(Holds(db, NULL, "fig", "blue") && Holds(db, NULL, "apple", NULL));
  CHECK_OK(siftdb_checkpoint_with_sequence(db, "copy", &copied));
  CHECK(ingested > 3 && copied == ingested);
  CHECK_OK(siftdb_close(db));
  CHECK_OK(siftdb_destroy_with_options("db", options));
  siftdb_options* stored;
  CHECK_ERROR(siftdb_stored_options("db", options, &stored), SIFTDB_FAILED_PRECONDITION,
              "no database");
}

static void RangesAreMeasuredAndCompacted(void) {
  siftdb_db* db = OpenFruit(options);
  uint64_t bytes, keys;
  int calls = 0;
  CHECK_OK(siftdb_flush(db));
  CHECK_OK(siftdb_approximate_size(db, NULL, 0, NULL, 0, &bytes, &keys));
  CHECK(bytes > 0 && keys == 3);
  CHECK_OK(siftdb_approximate_size(db, NULL, 0, BYTES(""), &bytes, &keys));
  CHECK(bytes == 0 && keys == 0);

  CHECK_OK(siftdb_put(db, NULL, BYTES("lime"), BYTES("sour")));
  CHECK_OK(siftdb_compact_range(db, BYTES("x"), NULL, 0, NULL, NULL));
  CHECK(StatsSay(db, "siftdb_tables 2\n"));
  CHECK_ERROR(siftdb_compact_with_progress(db, Cancel, &calls), SIFTDB_CANCELLED, "");
  CHECK_OK(siftdb_compact_range(db, BYTES("l"), BYTES("m"), NULL, NULL));
  CHECK(calls == 1 && StatsSay(db, "siftdb_tables 1\n") &&
        !StatsSay(db, "siftdb_filter_bytes 0\n"));

  siftdb_options_set_filter_bits_per_key(options, 0);
  CHECK_OK(siftdb_rebuild_filters(db, options));
  CHECK(StatsSay(db, "siftdb_filter_bytes 0\n") && Holds(db, NULL, "lime", "sour"));
  CHECK_OK(siftdb_close(db));
}

static void DatabasesShareABudgetAndAPageOfStats(void) {
  siftdb_memory_budget* budget;
  CHECK_OK(siftdb_memory_budget_new(8 << 20, &budget));
  CHECK(siftdb_memory_budget_limit(budget) == 8 << 20);
  siftdb_options_set_memory_budget(options, budget);
  siftdb_memory_budget_free(budget);
  siftdb_db* dbs[2];
  const char* names[] = {"one", "two"};
  for (int i = 0; i < 2; ++i) CHECK_OK(siftdb_open(names[i], options, &dbs[i]));
  char* text;
  CHECK_OK(siftdb_stats_of_many(2, dbs, names, &text));
  CHECK(strstr(text, "siftdb_memory_budget_bytes{database=\"two\"} 8388608\n") != NULL);
  siftdb_free(text);
  CHECK_OK(siftdb_write_error(dbs[0]));
  for (int i = 0; i < 2; ++i) CHECK_OK(siftdb_close(dbs[i]));
}

static void NoteFlush(void* notes, const siftdb_event* event) {
  if (event->kind != SIFTDB_EVENT_FLUSH) return;
  CHECK(event->bytes_written > 0 && event->error == NULL &&
        event->stall_cause == SIFTDB_STALL_NONE);
  Note(notes, event->family, event->family_size);
}

static void NoteTableStep(void* notes, const siftdb_trace_step* step) {
  if (step->outcome != SIFTDB_TRACE_FOUND) return;
  CHECK(step->level >= 0 && strstr(step->file, ".sst") != NULL && step->blocks_read == 1);
  Note(notes, step->outcome_words, strlen(step->outcome_words));
}

static void EventsAndTracesReachTheirCallbacks(void) {
  Notes flushes = {{0}}, steps = {{0}};
  CHECK_OK(siftdb_options_set_on_event(options, NoteFlush, &flushes));
  siftdb_db* db = OpenFruit(options);
  CHECK_OK(siftdb_flush(db));

  siftdb_trace* trace;
  siftdb_read_options* traced;
  CHECK_OK(siftdb_trace_new(&trace));
  CHECK_OK(siftdb_read_options_new(&traced));
  siftdb_read_options_set_trace(traced, trace);
  CHECK(Holds(db, traced, "apple", "red"));
  CHECK_OK(siftdb_trace_for_each(trace, NoteTableStep, &steps));
  siftdb_trace_free(trace);
  CHECK(Holds(db, traced, "pear", "green"));
  siftdb_read_options_free(traced);
  CHECK_OK(siftdb_close(db));
  CHECK(Noted(&flushes, "default ") && Noted(&steps, "found "));
}

static void RunInMemory(void (*test)(void)) {
  CHECK_OK(siftdb_memory_file_system_new(&files));
  CHECK_OK(siftdb_options_new(&options));
  siftdb_options_set_file_system(options, files);
  test();
  siftdb_memory_file_system_free(files);
  siftdb_options_free(options);
}

void TestUpkeep(void) {
  RunInMemory(BackupsRestoreTheirMoments);
  RunInMemory(ATableIsWrittenReadAndIngested);
  RunInMemory(RangesAreMeasuredAndCompacted);
  RunInMemory(DatabasesShareABudgetAndAPageOfStats);
  RunInMemory(EventsAndTracesReachTheirCallbacks);
}
