#include "tests/bindings/c/fruit.h"

#include <string.h>

bool Holds(siftdb_db* db, const siftdb_read_options* options, const char* key,
           const char* expected) {
  char* value;
  size_t size;
  bool present;
  CHECK_OK(siftdb_get(db, options, key, strlen(key), &value, &size));
  CHECK_OK(siftdb_contains(db, options, key, strlen(key), &present));
  const bool same = expected == NULL ? !present && value == NULL && size == 0
                                     : present && value != NULL && size == strlen(expected) &&
                                           strcmp(value, expected) == 0;
  siftdb_free(value);
  return same;
}

bool IsAt(const siftdb_iterator* iterator, const char* key, const char* value) {
  size_t key_size, value_size;
  const char* key_bytes = siftdb_iterator_key(iterator, &key_size);
  const char* value_bytes = siftdb_iterator_value(iterator, &value_size);
  return key_bytes != NULL && key_size == strlen(key) && memcmp(key_bytes, key, key_size) == 0 &&
         value_bytes != NULL && value_size == strlen(value) &&
         memcmp(value_bytes, value, value_size) == 0;
}

bool StatsSay(const siftdb_db* db, const char* line) {
  char* text;
  CHECK_OK(siftdb_stats(db, &text));
  const bool found = strstr(text, line) != NULL;
  siftdb_free(text);
  return found;
}

siftdb_db* OpenFruit(const siftdb_options* options) {
  siftdb_db* db;
  CHECK_OK(siftdb_open("db", options, &db));
  CHECK_OK(siftdb_put(db, NULL, BYTES("apple"), BYTES("red")));
  CHECK_OK(siftdb_put(db, NULL, BYTES("lime"), NULL, 0));
  CHECK_OK(siftdb_put(db, NULL, BYTES("pear"), BYTES("green")));
  return db;
}

void Discard(siftdb_db* db) {
  CHECK_OK(siftdb_close(db));
  CHECK_OK(siftdb_destroy("db"));
}

bool Same(const char* bytes, size_t size, const char* text) {
  return bytes != NULL && size == strlen(text) && memcmp(bytes, text, size) == 0;
}

void Note(Notes* notes, const char* bytes, size_t size) {
  const size_t used = strlen(notes->text);
  CHECK(used + size + 1 < sizeof notes->text);
  memcpy(notes->text + used, bytes, size);
  notes->text[used + size] = ' ';
}

bool Noted(Notes* notes, const char* expected) {
  const bool same = strcmp(notes->text, expected) == 0;
  memset(notes, 0, sizeof *notes);
  return same;
}

bool NoteEntry(void* notes, const char* key, size_t key_size, const char* value,
               size_t value_size) {
  Note(notes, key, key_size);
  Note(notes, value, value_size);
  return !Same(key, key_size, "lime");
}

bool Cancel(void* calls, uint64_t done_bytes, uint64_t total_bytes) {
  CHECK(done_bytes <= total_bytes);
  ++*(int*)calls;
  return false;
}
