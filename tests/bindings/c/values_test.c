#define _POSIX_C_SOURCE 200809L  // NOLINT(readability-identifier-naming)

#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "tests/bindings/c/fruit.h"

static void ConditionalWrites(void) {
  siftdb_db* db = OpenFruit(NULL);
  bool did[3];
  const char *keys[] = {"fig", "apple", "fig"}, *values[] = {"1", "2", "3"};
  const size_t key_sizes[] = {3, 5, 3}, value_sizes[] = {1, 1, 1};
  CHECK_ERROR(siftdb_multi_put_if_absent(db, NULL, 3, keys, key_sizes, values, NULL, did),
              SIFTDB_INVALID_ARGUMENT, "value_sizes is NULL");
  CHECK_OK(siftdb_multi_put_if_absent(db, NULL, 3, keys, key_sizes, values, value_sizes, did));
  CHECK(did[0] && !did[1] && !did[2] && Holds(db, NULL, "fig", "1"));
  CHECK_OK(siftdb_compare_and_delete(db, NULL, BYTES("fig"), BYTES("2"), did));
  CHECK_OK(siftdb_compare_and_delete(db, NULL, BYTES("fig"), BYTES("1"), did + 1));
  CHECK(!did[0] && did[1]);
  CHECK_OK(siftdb_multi_contains(db, NULL, 3, keys, key_sizes, did));
  CHECK(!did[0] && did[1] && !did[2]);
  CHECK_OK(siftdb_multi_put_if_absent(db, NULL, 1, keys, key_sizes, NULL, NULL, did));
  CHECK(did[0] && Holds(db, NULL, "fig", ""));

  CHECK_OK(siftdb_compare_and_swap(db, NULL, BYTES("lime"), NULL, 0, BYTES("1"), did));
  CHECK_OK(siftdb_compare_and_swap(db, NULL, BYTES("lime"), BYTES(""), BYTES("2"), did + 1));
  CHECK_OK(siftdb_compare_and_swap(db, NULL, BYTES("plum"), NULL, 0, BYTES("3"), did + 2));
  CHECK(!did[0] && did[1] && did[2] && Holds(db, NULL, "lime", "2") &&
        Holds(db, NULL, "plum", "3"));
  Discard(db);
}

static void NoteFound(void* notes, size_t index, const char* value, size_t size) {
  Note(notes, &"012"[index], 1);
  Note(notes, value, size);
}

static void ReadsThatCopyLess(void) {
  siftdb_db* db = OpenFruit(NULL);
  char* part;
  size_t size;
  uint64_t whole_size;
  bool present;
  CHECK_OK(siftdb_get_part(db, NULL, BYTES("pear"), 2, 100, &part, &size));
  CHECK(Same(part, size, "een"));
  siftdb_free(part);
  CHECK_OK(siftdb_get_part(db, NULL, BYTES("fig"), 0, 1, &part, &size));
  CHECK(part == NULL);
  CHECK_OK(siftdb_get_size(db, NULL, BYTES("pear"), &present, &whole_size));
  CHECK(present && whole_size == 5);
  CHECK_OK(siftdb_get_size(db, NULL, BYTES("fig"), &present, &whole_size));
  CHECK(!present && whole_size == 0);

  Notes notes = {{0}};
  const char* keys[] = {"fig", "pear"};
  const size_t key_sizes[] = {3, 4};
  CHECK_OK(siftdb_multi_visit(db, NULL, 2, keys, key_sizes, NoteFound, &notes));
  CHECK(Noted(&notes, "1 green "));
  CHECK_OK(siftdb_scan(db, NULL, NoteEntry, &notes));
  CHECK(Noted(&notes, "apple red lime  "));
  CHECK_ERROR(siftdb_scan(db, NULL, NULL, NULL), SIFTDB_INVALID_ARGUMENT, "visit is NULL");

  siftdb_pinned* pinned;
  CHECK_OK(siftdb_get_pinned(db, NULL, BYTES("fig"), &pinned));
  CHECK(pinned == NULL);
  CHECK_OK(siftdb_flush(db));
  CHECK_OK(siftdb_get_pinned(db, NULL, BYTES("apple"), &pinned));
  Discard(db);
  const char* value = siftdb_pinned_value(pinned, &size);
  CHECK(Same(value, size, "red"));
  siftdb_pinned_free(pinned);
}

static void AnIteratorKnowsSizesAndDeadlines(void) {
  const int64_t far_off = INT64_C(9000000000000);
  siftdb_db* db = OpenFruit(NULL);
  siftdb_write_options* expiring;
  CHECK_OK(siftdb_write_options_new(&expiring));
  siftdb_write_options_set_deadline(expiring, far_off);
  CHECK_OK(siftdb_put(db, expiring, BYTES("acorn"), BYTES("brown")));
  siftdb_write_options_free(expiring);

  siftdb_iterator* it;
  int64_t deadline;
  CHECK_OK(siftdb_iterator_new(db, NULL, &it));
  CHECK(!siftdb_iterator_valid(it) && siftdb_iterator_value_size(it) == 0);
  CHECK(siftdb_iterator_seek_to_first(it) && siftdb_iterator_valid(it) &&
        siftdb_iterator_value_size(it) == 5);
  CHECK(siftdb_iterator_deadline(it, &deadline) && deadline == far_off &&
        !siftdb_iterator_expires_in_parts(it));
  CHECK(siftdb_iterator_next(it) && !siftdb_iterator_deadline(it, &deadline));
  siftdb_iterator_free(it);
  Discard(db);
}

static void AnIteratorReportsALargeValueThatCannotBeRead(void) {
  char large[5000];
  memset(large, 'v', sizeof large);
  siftdb_db* db = OpenFruit(NULL);
  CHECK_OK(siftdb_put(db, NULL, BYTES("acorn"), large, sizeof large));
  CHECK_OK(siftdb_flush(db));
  glob_t found;
  CHECK(glob("db/*.blob", 0, NULL, &found) == 0);
  for (size_t i = 0; i < found.gl_pathc; ++i) CHECK(truncate(found.gl_pathv[i], 40) == 0);
  globfree(&found);

  siftdb_iterator* it;
  size_t size;
  CHECK_OK(siftdb_iterator_new(db, NULL, &it));
  CHECK(siftdb_iterator_seek_to_first(it) && siftdb_iterator_value(it, &size) == NULL && size == 0);
  CHECK_ERROR(siftdb_iterator_error(it), SIFTDB_DATA_LOSS, ".blob");
  siftdb_iterator_free(it);
  Discard(db);
}

// An operator that keeps the longest operand, and refuses "" and fails on "!".

static siftdb_error* KeepLongest(void* context, const char* key, size_t key_size,
                                 const char* operand, size_t operand_size, bool exists,
                                 siftdb_buffer* value) {
  size_t size;
  const char* bytes = siftdb_buffer_bytes(value, &size);
  CHECK(context != NULL && key != NULL && key_size > 0 && bytes[size] == '\0' &&
        (exists || size == 0));
  if (Same(operand, operand_size, "!")) return siftdb_error_new(SIFTDB_OK, "too loud");
  if (operand_size <= size) return NULL;
  siftdb_error* error = siftdb_buffer_assign(value, operand, 1);
  return error != NULL ? error : siftdb_buffer_append(value, operand + 1, operand_size - 1);
}

static siftdb_error* RefuseEmpty(void* context, const char* operand, size_t size) {
  CHECK(context != NULL && operand != NULL);
  return size == 0 ? siftdb_error_new(SIFTDB_INVALID_ARGUMENT, "nothing to keep") : NULL;
}

typedef struct {
  bool has_combined;
  int releases;
} OperatorCalls;

static bool CombineLongest(void* calls, siftdb_buffer* earlier, const char* later, size_t size) {
  ((OperatorCalls*)calls)->has_combined = true;
  CHECK_OK(KeepLongest(calls, BYTES("any"), later, size, true, earlier));
  return true;
}

static void CountRelease(void* calls) { ++((OperatorCalls*)calls)->releases; }

// Frees `merge`.
static siftdb_db* OpenWithOperator(siftdb_merge_operator* merge) {
  siftdb_options* options;
  CHECK_OK(siftdb_options_new(&options));
  siftdb_options_set_merge_operator(options, merge);
  siftdb_merge_operator_free(merge);
  siftdb_db* db = OpenFruit(options);
  siftdb_options_free(options);
  return db;
}

static void AnOperatorOfCallbacks(void) {
  OperatorCalls calls = {false, 0};
  siftdb_merge_callbacks callbacks = {NULL, RefuseEmpty, CombineLongest, CountRelease};
  siftdb_merge_operator* merge;
  CHECK_ERROR(siftdb_merge_operator_new("longest", &callbacks, &calls, &merge),
              SIFTDB_INVALID_ARGUMENT, "apply is NULL");
  callbacks.apply = KeepLongest;
  CHECK_OK(siftdb_merge_operator_new("longest", &callbacks, &calls, &merge));
  siftdb_db* db = OpenWithOperator(merge);
  CHECK_OK(siftdb_flush(db));
  CHECK_OK(siftdb_merge(db, NULL, BYTES("apple"), BYTES("crimson")));
  CHECK_OK(siftdb_merge(db, NULL, BYTES("apple"), BYTES("pink")));
  CHECK_OK(siftdb_flush(db));
  CHECK(calls.has_combined && Holds(db, NULL, "apple", "crimson"));
  CHECK_ERROR(siftdb_merge(db, NULL, BYTES("apple"), BYTES("")), SIFTDB_INVALID_ARGUMENT,
              "nothing to keep");

  char* value;
  size_t size;
  CHECK_OK(siftdb_merge(db, NULL, BYTES("fig"), BYTES("!")));
  CHECK_ERROR(siftdb_get(db, NULL, BYTES("fig"), &value, &size), SIFTDB_INTERNAL, "too loud");
  CHECK(calls.releases == 0);
  Discard(db);
  CHECK(calls.releases == 1);
}

static void TheBuiltInAppend(void) {
  siftdb_merge_operator* merge;
  CHECK_OK(siftdb_merge_operator_append(BYTES(", "), &merge));
  siftdb_db* db = OpenWithOperator(merge);
  CHECK_OK(siftdb_merge(db, NULL, BYTES("apple"), BYTES("ripe")));
  CHECK(Holds(db, NULL, "apple", "red, ripe"));
  Discard(db);
}

void TestValues(void) {
  ConditionalWrites();
  ReadsThatCopyLess();
  AnIteratorKnowsSizesAndDeadlines();
  AnIteratorReportsALargeValueThatCannotBeRead();
  AnOperatorOfCallbacks();
  TheBuiltInAppend();
}
