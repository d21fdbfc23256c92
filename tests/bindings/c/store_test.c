#define _POSIX_C_SOURCE 200809L  // NOLINT(readability-identifier-naming)

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "tests/bindings/c/check.h"
#include "tests/bindings/c/fruit.h"

static void KeysSurviveAndTheFilterSkipsTheTable(void) {
  siftdb_db* db = OpenFruit(NULL);
  CHECK_OK(siftdb_put(db, NULL, BYTES("a\0b"), BYTES("\0\xff")));
  CHECK_OK(siftdb_flush(db));
  CHECK_OK(siftdb_close(db));

  CHECK_OK(siftdb_open("db", NULL, &db));
  char* value;
  size_t size;
  CHECK_OK(siftdb_get(db, NULL, BYTES("a\0b"), &value, &size));
  CHECK(size == 2 && memcmp(value, "\0\xff", 3) == 0);
  siftdb_free(value);
  CHECK(Holds(db, NULL, "apple", "red") && Holds(db, NULL, "lime", "") &&
        Holds(db, NULL, "fig", NULL));
  CHECK(StatsSay(db, "\nsiftdb_filter_negatives_total 2\n"));

  siftdb_read_options* unfiltered;
  CHECK_OK(siftdb_read_options_new(&unfiltered));
  siftdb_read_options_set_use_filters(unfiltered, false);
  siftdb_read_options_set_fill_cache(unfiltered, false);
  CHECK(Holds(db, unfiltered, "fig", NULL) && StatsSay(db, "\nsiftdb_filter_negatives_total 2\n"));
  siftdb_read_options_free(unfiltered);
  CHECK(siftdb_may_contain(db, BYTES("pear")) && !siftdb_may_contain(db, BYTES("fig")));
  Discard(db);
}

static void WritesOfEachKind(void) {
  siftdb_db* db = OpenFruit(NULL);
  bool wrote;
  CHECK_OK(siftdb_put_if_absent(db, NULL, BYTES("apple"), BYTES("green"), &wrote));
  CHECK(!wrote && Holds(db, NULL, "apple", "red"));
  CHECK_OK(siftdb_put_if_absent(db, NULL, BYTES("fig"), BYTES("purple"), &wrote));
  CHECK(wrote && Holds(db, NULL, "fig", "purple"));
  CHECK_OK(siftdb_delete(db, NULL, BYTES("apple")));
  CHECK_OK(siftdb_delete_range(db, NULL, BYTES("fig"), BYTES("lime")));
  CHECK_OK(siftdb_compact(db));
  CHECK_OK(siftdb_wait_for_compactions(db));
  CHECK_OK(siftdb_resume(db));
  CHECK(Holds(db, NULL, "apple", NULL) && Holds(db, NULL, "fig", NULL) &&
        Holds(db, NULL, "lime", ""));

  siftdb_write_options* options;
  CHECK_OK(siftdb_write_options_new(&options));
  siftdb_write_options_set_time_to_live(options, 1);
  CHECK_OK(siftdb_put(db, options, BYTES("brief"), BYTES("")));
  siftdb_write_options_set_time_to_live(options, INT64_MAX);
  siftdb_write_options_set_sync(options, true);
  CHECK_OK(siftdb_put(db, options, BYTES("lasting"), BYTES("")));
  nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  CHECK(Holds(db, NULL, "brief", NULL) && Holds(db, NULL, "lasting", ""));
  siftdb_write_options_set_skip_log(options, true);
  CHECK_ERROR(siftdb_delete(db, options, BYTES("pear")), SIFTDB_INVALID_ARGUMENT, "sync");
  siftdb_write_options_free(options);
  Discard(db);
}

static void ABatchIsAllOrNothing(void) {
  siftdb_db* db = OpenFruit(NULL);
  siftdb_batch* batch;
  CHECK_OK(siftdb_batch_new(&batch));
  static const char too_long[65537];
  CHECK_OK(siftdb_batch_delete(batch, BYTES("pear")));
  CHECK_OK(siftdb_batch_delete(batch, too_long, sizeof too_long));
  CHECK_ERROR(siftdb_write(db, NULL, batch), SIFTDB_INVALID_ARGUMENT, "64 KiB");

  siftdb_batch_clear(batch);
  CHECK_OK(siftdb_batch_delete_range(batch, BYTES("b"), BYTES("m")));
  CHECK_OK(siftdb_batch_put(batch, BYTES("fig"), BYTES("purple")));
  CHECK_OK(siftdb_batch_delete(batch, BYTES("apple")));
  CHECK(siftdb_batch_count(batch) == 3);
  CHECK_OK(siftdb_write(db, NULL, batch));
  siftdb_batch_free(batch);
  CHECK(Holds(db, NULL, "apple", NULL) && Holds(db, NULL, "lime", NULL));
  CHECK(Holds(db, NULL, "fig", "purple") && Holds(db, NULL, "pear", "green"));
  Discard(db);
}

static void NullIsNoBoundAndNoValue(void) {
  siftdb_db* db = OpenFruit(NULL);
  bool deleted;
  CHECK_OK(siftdb_compare_and_delete(db, NULL, BYTES("lime"), NULL, 0, &deleted));
  CHECK(!deleted && Holds(db, NULL, "lime", ""));

  siftdb_read_options* options;
  CHECK_OK(siftdb_read_options_new(&options));
  CHECK_OK(siftdb_read_options_set_upper_bound(options, BYTES("a")));
  CHECK_OK(siftdb_read_options_set_upper_bound(options, NULL, 0));
  siftdb_iterator* iterator;
  CHECK_OK(siftdb_iterator_new(db, options, &iterator));
  siftdb_iterator_seek_to_first(iterator);
  CHECK(siftdb_iterator_valid(iterator));
  siftdb_iterator_free(iterator);
  siftdb_read_options_free(options);
  Discard(db);
}

static void ADeadlineAndATimeToLiveReplaceEachOther(void) {
  siftdb_db* db = OpenFruit(NULL);
  siftdb_write_options* options;
  CHECK_OK(siftdb_write_options_new(&options));
  siftdb_write_options_set_time_to_live(options, INT64_MAX);
  siftdb_write_options_set_deadline(options, 1);
  CHECK_OK(siftdb_put(db, options, BYTES("past"), BYTES("v")));
  siftdb_write_options_set_time_to_live(options, INT64_MAX);
  CHECK_OK(siftdb_put(db, options, BYTES("lasting"), BYTES("v")));
  CHECK(Holds(db, NULL, "past", NULL) && Holds(db, NULL, "lasting", "v"));
  siftdb_write_options_free(options);
  Discard(db);
}

static void MultiGetFillsEachPlace(void) {
  siftdb_db* db = OpenFruit(NULL);
  const char* keys[] = {"pear", "fig", "lime", "pear"};
  const size_t key_sizes[] = {4, 3, 4, 4};
  char* values[4];
  size_t sizes[4];
  CHECK_OK(siftdb_multi_get(db, NULL, 4, keys, key_sizes, values, sizes));
  CHECK(strcmp(values[0], "green") == 0 && values[1] == NULL && strcmp(values[2], "") == 0 &&
        strcmp(values[3], "green") == 0);
  CHECK(sizes[0] == 5 && sizes[1] == 0 && sizes[2] == 0 && sizes[3] == 5);
  for (int i = 0; i < 4; ++i) siftdb_free(values[i]);

  CHECK_OK(siftdb_multi_get(db, NULL, 0, NULL, NULL, NULL, NULL));
  keys[3] = NULL;
  CHECK_ERROR(siftdb_multi_get(db, NULL, 4, keys, key_sizes, values, sizes),
              SIFTDB_INVALID_ARGUMENT, "keys is NULL");
  CHECK(values[0] == NULL && sizes[0] == 0);
  Discard(db);
}

static void IteratorsMoveBothWaysWithinTheirBounds(void) {
  siftdb_db* db = OpenFruit(NULL);
  siftdb_iterator* it;
  size_t size = 1;
  CHECK_OK(siftdb_iterator_new(db, NULL, &it));
  CHECK(siftdb_iterator_key(it, &size) == NULL && size == 0);
  CHECK(siftdb_iterator_seek_to_first(it) && IsAt(it, "apple", "red"));
  CHECK(siftdb_iterator_next(it) && IsAt(it, "lime", ""));
  CHECK(siftdb_iterator_seek(it, BYTES("m")) && IsAt(it, "pear", "green") &&
        !siftdb_iterator_next(it));
  CHECK(siftdb_iterator_seek_for_prev(it, BYTES("m")) && IsAt(it, "lime", ""));
  CHECK(siftdb_iterator_prev(it) && IsAt(it, "apple", "red") && !siftdb_iterator_prev(it));
  CHECK_OK(siftdb_iterator_error(it));
  CHECK(!siftdb_iterator_seek(it, NULL, 1) && !siftdb_iterator_seek_to_first(it));
  CHECK_ERROR(siftdb_iterator_error(it), SIFTDB_INVALID_ARGUMENT, "key is NULL");
  siftdb_iterator_free(it);

  siftdb_read_options* options;
  CHECK_OK(siftdb_read_options_new(&options));
  CHECK_OK(siftdb_read_options_set_lower_bound(options, BYTES("b")));
  CHECK_OK(siftdb_read_options_set_upper_bound(options, BYTES("pear")));
  CHECK_OK(siftdb_iterator_new(db, options, &it));
  CHECK(siftdb_iterator_seek_to_last(it) && IsAt(it, "lime", "") && !siftdb_iterator_prev(it));
  siftdb_iterator_free(it);
  CHECK_OK(siftdb_read_options_set_prefix(options, BYTES("m")));
  CHECK_OK(siftdb_iterator_new(db, options, &it));
  CHECK(!siftdb_iterator_seek_to_first(it));
  siftdb_iterator_free(it);
  siftdb_read_options_free(options);
  Discard(db);
}

static void HandlesCanBeFreedInAnyOrder(void) {
  siftdb_db* db = OpenFruit(NULL);
  siftdb_snapshot* snapshot;
  siftdb_read_options* earlier;
  siftdb_iterator *it, *refused;
  CHECK_OK(siftdb_snapshot_new(db, &snapshot));
  CHECK_OK(siftdb_read_options_new(&earlier));
  siftdb_read_options_set_snapshot(earlier, snapshot);
  siftdb_snapshot_free(snapshot);
  CHECK_OK(siftdb_delete(db, NULL, BYTES("apple")));
  CHECK_OK(siftdb_compact(db));
  CHECK(Holds(db, earlier, "apple", "red") && Holds(db, NULL, "apple", NULL));
  CHECK_OK(siftdb_iterator_new(db, earlier, &it));
  CHECK(siftdb_iterator_seek_to_first(it) && IsAt(it, "apple", "red"));
  CHECK_OK(siftdb_close(db));

  CHECK_OK(siftdb_open("db", NULL, &db));
  CHECK_ERROR(siftdb_iterator_new(db, earlier, &refused), SIFTDB_INVALID_ARGUMENT, "snapshot");
  CHECK(refused == NULL);
  siftdb_read_options_set_snapshot(earlier, NULL);
  CHECK(Holds(db, earlier, "apple", NULL));
  Discard(db);
  siftdb_iterator_free(it);
  siftdb_read_options_free(earlier);
}

static void AReaderFollowsTheWriterAndACheckpointDoesNot(void) {
  siftdb_options* options;
  CHECK_OK(siftdb_options_new(&options));
  siftdb_options_set_map_log(options, false);
  siftdb_options_set_direct_reads(options, false);
  siftdb_options_set_block_cache_size(options, 1 << 20);
  siftdb_options_set_prefix_length(options, 2);
  siftdb_options_set_compression(options, SIFTDB_COMPRESSION_ZSTD);
  siftdb_options_set_filter_kind(options, SIFTDB_TABLES_RIBBON_IN_LAST_LEVEL);
  siftdb_db *db = OpenFruit(options), *reader, *copy;
  CHECK_ERROR(siftdb_open("db", NULL, &reader), SIFTDB_UNAVAILABLE, "db");
  siftdb_options_set_read_only(options, true);
  CHECK_OK(siftdb_open("db", options, &reader));
  siftdb_options_free(options);
  CHECK_ERROR(siftdb_delete(reader, NULL, BYTES("apple")), SIFTDB_FAILED_PRECONDITION, "read-only");

  CHECK_OK(siftdb_checkpoint(db, "copy"));
  CHECK_OK(siftdb_delete(db, NULL, BYTES("apple")));
  CHECK_OK(siftdb_sync_log(db));
  CHECK(Holds(reader, NULL, "apple", "red"));
  CHECK_OK(siftdb_refresh(reader));
  CHECK(Holds(reader, NULL, "apple", NULL));
  CHECK_OK(siftdb_open("copy", NULL, &copy));
  CHECK(Holds(copy, NULL, "apple", "red"));
  CHECK_OK(siftdb_close(copy));
  CHECK_OK(siftdb_destroy("copy"));
  CHECK_OK(siftdb_close(reader));
  Discard(db);
}

// Opening `db` fails once the option has that value.
#define CHECK_REFUSED(option, value, code, words)                    \
  do {                                                               \
    siftdb_options* options;                                         \
    siftdb_db* unopened;                                             \
    CHECK_OK(siftdb_options_new(&options));                          \
    option(options, value);                                          \
    CHECK_ERROR(siftdb_open("db", options, &unopened), code, words); \
    CHECK(unopened == NULL);                                         \
    siftdb_options_free(options);                                    \
  } while (false)

static void BadArgumentsAreNamed(void) {
  CHECK_REFUSED(siftdb_options_set_create_if_missing, false, SIFTDB_FAILED_PRECONDITION, "db");
  CHECK_REFUSED(siftdb_options_set_write_buffer_size, 1, SIFTDB_INVALID_ARGUMENT,
                "write_buffer_size");
  CHECK_REFUSED(siftdb_options_set_filter_bits_per_key, -1, SIFTDB_INVALID_ARGUMENT,
                "bits_per_key");
  CHECK_REFUSED(siftdb_options_set_filter_kind, 256, SIFTDB_INVALID_ARGUMENT, "filter_kind");
  CHECK_REFUSED(siftdb_options_set_compression, -256, SIFTDB_INVALID_ARGUMENT, "compression");
  CHECK_REFUSED(siftdb_options_set_time_to_live, 0, SIFTDB_INVALID_ARGUMENT, "time_to_live");
  CHECK_REFUSED(siftdb_options_set_max_open_files, -2, SIFTDB_INVALID_ARGUMENT, "max_open_files");
  CHECK_OK(siftdb_close(OpenFruit(NULL)));
  CHECK_REFUSED(siftdb_options_set_error_if_exists, true, SIFTDB_ALREADY_EXISTS, "db");

  siftdb_db* db;
  size_t size = 1;
  CHECK_ERROR(siftdb_open(NULL, NULL, &db), SIFTDB_INVALID_ARGUMENT, "path is NULL");
  CHECK_ERROR(siftdb_flush(db), SIFTDB_INVALID_ARGUMENT, "db is NULL");
  CHECK_OK(siftdb_close(db));
  db = OpenFruit(NULL);
  CHECK_ERROR(siftdb_put(db, NULL, BYTES("fig"), NULL, 1), SIFTDB_INVALID_ARGUMENT,
              "value is NULL");
  CHECK_ERROR(siftdb_put_if_absent(db, NULL, BYTES("fig"), BYTES(""), NULL),
              SIFTDB_INVALID_ARGUMENT, "wrote is NULL");
  CHECK_ERROR(siftdb_get(db, NULL, BYTES("pear"), NULL, &size), SIFTDB_INVALID_ARGUMENT,
              "value is NULL");
  CHECK(size == 0 && Holds(db, NULL, "fig", NULL));
  Discard(db);
}

void TestStore(void) {
  KeysSurviveAndTheFilterSkipsTheTable();
  WritesOfEachKind();
  ABatchIsAllOrNothing();
  NullIsNoBoundAndNoValue();
  ADeadlineAndATimeToLiveReplaceEachOther();
  MultiGetFillsEachPlace();
  IteratorsMoveBothWaysWithinTheirBounds();
  HandlesCanBeFreedInAnyOrder();
  AReaderFollowsTheWriterAndACheckpointDoesNot();
  BadArgumentsAreNamed();
}

// Lets the process map only a little more than it has now. Returns the limit that it had.
static struct rlimit LimitMemory(size_t spare_bytes) {
  struct rlimit before;
  char pages[64];
  FILE* sizes = fopen("/proc/self/statm", "r");
  CHECK(sizes != NULL && fgets(pages, sizeof pages, sizes) != NULL && fclose(sizes) == 0);
  CHECK(getrlimit(RLIMIT_AS, &before) == 0);
  const rlim_t bytes = strtoul(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + spare_bytes;
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, before.rlim_max}) == 0);
  return before;
}

void TestRunningOutOfMemory(void) {
  const size_t large_size = 200 << 20;
  char* large = calloc(large_size, 1);
  siftdb_options* roomy;
  CHECK_OK(siftdb_options_new(&roomy));
  siftdb_options_set_write_buffer_size(roomy, 4 * large_size);  // so that no flush is under way
  siftdb_db* db = OpenFruit(roomy);
  siftdb_options_free(roomy);
  siftdb_write_options* unlogged;
  CHECK_OK(siftdb_write_options_new(&unlogged));
  siftdb_write_options_set_skip_log(unlogged, true);
  CHECK_OK(siftdb_put(db, unlogged, BYTES("large"), large, large_size));
  siftdb_write_options_free(unlogged);
  siftdb_batch* batch;
  CHECK_OK(siftdb_batch_new(&batch));

  const struct rlimit before = LimitMemory(32 << 20);
  const char* keys[] = {"pear", "large"};
  const size_t key_sizes[] = {4, 5};
  char* values[2];
  size_t sizes[2];
  siftdb_filter* filter;
  CHECK_ERROR(siftdb_batch_put(batch, BYTES("large"), large, large_size), SIFTDB_RESOURCE_EXHAUSTED,
              "memory");
  CHECK_ERROR(siftdb_get(db, NULL, BYTES("large"), values, sizes), SIFTDB_RESOURCE_EXHAUSTED,
              "memory");
  CHECK_ERROR(siftdb_multi_get(db, NULL, 2, keys, key_sizes, values, sizes),
              SIFTDB_RESOURCE_EXHAUSTED, "memory");
  CHECK_ERROR(siftdb_filter_new(SIFTDB_FILTER_BLOOM, 1 << 30, 0.01, 0, &filter),
              SIFTDB_RESOURCE_EXHAUSTED, "memory");
  CHECK(siftdb_batch_count(batch) == 0 && values[0] == NULL && sizes[0] == 0 && filter == NULL);
  CHECK(setrlimit(RLIMIT_AS, &before) == 0);

  CHECK(Holds(db, NULL, "pear", "green"));
  CHECK_OK(siftdb_delete(db, NULL, BYTES("large")));
  siftdb_batch_free(batch);
  free(large);
  Discard(db);
}
