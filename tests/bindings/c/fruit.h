// A small database, and ways to look at what the C calls return.

#ifndef SIFTDB_TESTS_BINDINGS_C_FRUIT_H_
#define SIFTDB_TESTS_BINDINGS_C_FRUIT_H_

#include "tests/bindings/c/check.h"

// The database "db", with apple=red, lime= and pear=green.
siftdb_db* OpenFruit(const siftdb_options* options);
// Closes and destroys that.
void Discard(siftdb_db* db);

// `expected` is NULL for an absent key.
bool Holds(siftdb_db* db, const siftdb_read_options* options, const char* key,
           const char* expected);
bool IsAt(const siftdb_iterator* iterator, const char* key, const char* value);
bool StatsSay(const siftdb_db* db, const char* line);
bool Same(const char* bytes, size_t size, const char* text);

// What callbacks have been given, each with a space after it. Start it at zero.
typedef struct {
  char text[256];
} Notes;

void Note(Notes* notes, const char* bytes, size_t size);
// Also empties them.
bool Noted(Notes* notes, const char* expected);

// A scan's visitor that notes keys and values, and stops after "lime".
bool NoteEntry(void* notes, const char* key, size_t key_size, const char* value, size_t value_size);
// A progress listener that counts its calls in an `int`, and cancels.
bool Cancel(void* calls, uint64_t done_bytes, uint64_t total_bytes);

#endif  // SIFTDB_TESTS_BINDINGS_C_FRUIT_H_
