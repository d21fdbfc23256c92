// Checks for the tests in C. A failed one ends the program, naming its line.

#ifndef SIFTDB_TESTS_BINDINGS_C_CHECK_H_
#define SIFTDB_TESTS_BINDINGS_C_CHECK_H_

#include "siftdb/c.h"

#define CHECK(condition) Check(condition, #condition, __FILE__, __LINE__)
// `call` fails with this code, and a message that holds `words`.
#define CHECK_ERROR(call, code, words) CheckError(call, code, words, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_ERROR(call, SIFTDB_OK, "")

// A literal as the two arguments that bytes take.
#define BYTES(literal) literal, sizeof(literal) - 1

void Check(bool holds, const char* what, const char* file, int line);
void CheckError(siftdb_error* error, siftdb_code code, const char* words, const char* file,
                int line);

// Each runs in an empty directory, and leaves it empty.
void TestStore(void);
void TestFamilies(void);
void TestValues(void);
void TestHistory(void);
void TestUpkeep(void);
void TestFilters(void);
void TestRunningOutOfMemory(void);

#endif  // SIFTDB_TESTS_BINDINGS_C_CHECK_H_
