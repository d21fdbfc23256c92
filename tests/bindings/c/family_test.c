#include <string.h>

#include "tests/bindings/c/fruit.h"

static void NoteName(void* notes, const char* name, size_t size) { Note(notes, name, size); }

static void FamiliesHaveTheirOwnKeysAndUpkeep(void) {
  siftdb_db *db = OpenFruit(NULL), *prices, *again;
  CHECK_ERROR(siftdb_family_open(db, BYTES("prices"), NULL, &prices), SIFTDB_FAILED_PRECONDITION,
              "prices");
  CHECK_OK(siftdb_family_create(db, BYTES("prices"), NULL, &prices));
  CHECK_ERROR(siftdb_family_create(prices, BYTES("prices"), NULL, &again), SIFTDB_ALREADY_EXISTS,
              "prices");
  CHECK(again == NULL);
  CHECK_OK(siftdb_put(prices, NULL, BYTES("apple"), BYTES("3")));
  CHECK(Holds(prices, NULL, "apple", "3") && Holds(prices, NULL, "pear", NULL) &&
        Holds(db, NULL, "apple", "red"));

  size_t size;
  Notes notes = {{0}};
  CHECK(strcmp(siftdb_family_name(prices, &size), "prices") == 0 && size == 6);
  CHECK(strcmp(siftdb_family_name(db, NULL), "default") == 0);
  CHECK_OK(siftdb_family_list(prices, NoteName, &notes));
  CHECK(Noted(&notes, "default prices "));

  CHECK_OK(siftdb_flush(prices));
  CHECK_OK(siftdb_compact(prices));
  CHECK(StatsSay(db, "siftdb_tables 1\n"));
  CHECK_OK(siftdb_flush(db));
  CHECK(StatsSay(db, "siftdb_tables 2\n") && StatsSay(prices, "siftdb_tables 1\n"));

  CHECK_OK(siftdb_family_open_or_create(db, BYTES("prices"), NULL, &again));
  CHECK_OK(siftdb_close(prices));
  CHECK(Holds(again, NULL, "apple", "3"));
  CHECK_OK(siftdb_family_drop(db, BYTES("prices")));
  CHECK_ERROR(siftdb_delete(again, NULL, BYTES("apple")), SIFTDB_FAILED_PRECONDITION, "dropped");
  CHECK_OK(siftdb_close(again));
  Discard(db);
}

static void AFamilyOutlivesItsDatabaseSafely(void) {
  siftdb_db *db = OpenFruit(NULL), *family;
  CHECK_OK(siftdb_family_open(db, BYTES("default"), NULL, &family));
  Discard(db);
  CHECK_ERROR(siftdb_put(family, NULL, BYTES("fig"), BYTES("")), SIFTDB_FAILED_PRECONDITION,
              "closed");
  CHECK_ERROR(siftdb_sync_log(family), SIFTDB_FAILED_PRECONDITION, "closed");
  CHECK_OK(siftdb_close(family));
}

static siftdb_options* UnusualOptions(void) {
  siftdb_options* options;
  siftdb_merge_operator* counter;
  CHECK_OK(siftdb_options_new(&options));
  CHECK_OK(siftdb_merge_operator_counter(&counter));
  siftdb_options_set_merge_operator(options, counter);
  siftdb_merge_operator_free(counter);
  siftdb_options_set_write_buffer_size(options, 1 << 20);
  siftdb_options_set_filter_bits_per_key(options, 12);
  siftdb_options_set_filter_false_positive_rate(options, 0.001);
  siftdb_options_set_filter_kind(options, SIFTDB_TABLES_RIBBON);
  siftdb_options_set_prefix_delimiter(options, "/");
  siftdb_options_set_compression(options, SIFTDB_COMPRESSION_NONE);
  siftdb_options_set_last_level_compression(options, SIFTDB_COMPRESSION_ZSTD);
  siftdb_options_set_time_to_live(options, 1000000);
  siftdb_options_set_large_value_size(options, 100);
  siftdb_options_set_history_bytes(options, 5000);
  siftdb_options_set_history_age(options, 6000);
  return options;
}

// Frees `options`.
static void CheckUnusual(siftdb_options* options) {
  size_t size;
  const char* name = siftdb_options_get_merge_operator_name(options, &size);
  CHECK(Same(name, size, "siftdb.counter"));
  CHECK(siftdb_options_get_write_buffer_size(options) == 1 << 20);
  CHECK(siftdb_options_get_filter_bits_per_key(options) == 12);
  CHECK(siftdb_options_get_filter_false_positive_rate(options) == 0.001);
  CHECK(siftdb_options_get_filter_kind(options) == SIFTDB_TABLES_RIBBON);
  CHECK(*siftdb_options_get_prefix_delimiter(options) == '/');
  CHECK(siftdb_options_get_compression(options) == SIFTDB_COMPRESSION_NONE);
  CHECK(siftdb_options_get_last_level_compression(options) == SIFTDB_COMPRESSION_ZSTD);
  CHECK(siftdb_options_get_time_to_live(options) == 1000000);
  CHECK(siftdb_options_get_large_value_size(options) == 100);
  siftdb_options_free(options);
}

static void SettingsAreStoredAndStayUnlessSet(void) {
  siftdb_options *unusual = UnusualOptions(), *few, *found;
  siftdb_db *db = OpenFruit(unusual), *family;
  CHECK_OK(siftdb_family_create(db, BYTES("odd"), unusual, &family));
  CHECK_OK(siftdb_close(family));
  siftdb_options_free(unusual);
  CHECK_OK(siftdb_stored_options("db", NULL, &found));
  CHECK(siftdb_options_get_history_bytes(found) == 5000 &&
        siftdb_options_get_history_age(found) == 6000);
  CheckUnusual(found);

  CHECK_OK(siftdb_options_new(&few));
  CHECK_OK(siftdb_family_open(db, BYTES("odd"), few, &family));
  CHECK_OK(siftdb_family_options(family, &found));
  CheckUnusual(found);
  CHECK_OK(siftdb_close(family));

  siftdb_options_set_last_level_compression(few, SIFTDB_COMPRESSION_UNSET);
  siftdb_options_set_filter_false_positive_rate(few, 0);
  siftdb_options_set_prefix_delimiter(few, NULL);
  siftdb_options_set_prefix_length(few, 4);
  CHECK_OK(siftdb_family_open_or_create(db, BYTES("odd"), few, &family));
  CHECK_OK(siftdb_family_options(family, &found));
  CHECK(siftdb_options_get_last_level_compression(found) == SIFTDB_COMPRESSION_UNSET);
  CHECK(siftdb_options_get_filter_false_positive_rate(found) == 0);
  CHECK(siftdb_options_get_prefix_delimiter(found) == NULL &&
        siftdb_options_get_prefix_length(found) == 4);
  CHECK(siftdb_options_get_large_value_size(found) == 100);
  siftdb_options_free(found);
  siftdb_options_free(few);
  CHECK_OK(siftdb_close(family));
  Discard(db);
}

static void NoteMutation(void* notes, const siftdb_mutation* mutation) {
  Note(notes, &"PDRM"[mutation->kind], 1);
  Note(notes, mutation->family, mutation->family_size);
  Note(notes, mutation->key, mutation->key_size);
  Note(notes, mutation->value, mutation->value_size);
  if (mutation->has_deadline) Note(notes, BYTES("expires"));
}

static void ABatchSpansFamilies(void) {
  siftdb_options* counting = UnusualOptions();
  siftdb_db *db = OpenFruit(counting), *family;
  CHECK_OK(siftdb_family_create(db, BYTES("n"), counting, &family));
  siftdb_options_free(counting);
  siftdb_batch *batch, *more;
  CHECK_OK(siftdb_batch_new(&batch));
  CHECK_OK(siftdb_batch_new(&more));
  CHECK_OK(siftdb_batch_put_in(batch, family, BYTES("a"), BYTES("1")));
  CHECK_OK(siftdb_batch_merge_in(batch, family, BYTES("a"), BYTES("2")));
  CHECK_OK(siftdb_batch_delete_in(batch, db, BYTES("pear")));
  CHECK_OK(siftdb_batch_delete_range_in(more, family, BYTES("l"), BYTES("m")));
  CHECK_OK(siftdb_batch_merge(more, BYTES("b"), BYTES("5")));
  siftdb_mutation expired = {
      .key = "apple", .key_size = 5, .has_deadline = true, .deadline_unix_ms = 1};
  CHECK_OK(siftdb_batch_add(more, NULL, &expired));
  expired.kind = 256;
  CHECK_ERROR(siftdb_batch_add(more, NULL, &expired), SIFTDB_INVALID_ARGUMENT, "kind");
  const size_t bytes = siftdb_batch_size_bytes(batch) + siftdb_batch_size_bytes(more);
  CHECK_OK(siftdb_batch_append(batch, more));
  CHECK(bytes > 20 && siftdb_batch_size_bytes(batch) == bytes);

  Notes notes = {{0}};
  CHECK_OK(siftdb_batch_for_each(batch, NoteMutation, &notes));
  CHECK(Noted(&notes, "P n a 1 M n a 2 D default pear  R n l m M  b 5 P  apple  expires "));
  CHECK_OK(siftdb_write(db, NULL, batch));
  CHECK(Holds(family, NULL, "a", "3") && Holds(db, NULL, "b", "5") && Holds(db, NULL, "lime", ""));
  CHECK(Holds(db, NULL, "pear", NULL) && Holds(db, NULL, "apple", NULL));
  siftdb_batch_free(batch);
  siftdb_batch_free(more);
  CHECK_OK(siftdb_close(family));
  Discard(db);
}

void TestFamilies(void) {
  FamiliesHaveTheirOwnKeysAndUpkeep();
  AFamilyOutlivesItsDatabaseSafely();
  SettingsAreStoredAndStayUnlessSet();
  ABatchSpansFamilies();
}
