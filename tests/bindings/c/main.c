// Usage: c_test SUITE

#define _POSIX_C_SOURCE 200809L  // NOLINT(readability-identifier-naming)

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bindings/c/check.h"

typedef struct {
  const char* name;
  void (*run)(void);
} Suite;

static const Suite kSuites[] = {{"store", TestStore},
                                {"families", TestFamilies},
                                {"values", TestValues},
                                {"history", TestHistory},
                                {"upkeep", TestUpkeep},
                                {"filters", TestFilters},
                                {"memory", TestRunningOutOfMemory},
                                {NULL, NULL}};

int main(int argc, char** argv) {
  char numbers[32];
  snprintf(numbers, sizeof numbers, "%d.%d.%d", SIFTDB_VERSION_MAJOR, SIFTDB_VERSION_MINOR,
           SIFTDB_VERSION_PATCH);
  CHECK(strcmp(siftdb_version(), numbers) == 0);

  char directory[] = "c_test.XXXXXX";
  CHECK(argc == 2 && mkdtemp(directory) != NULL && chdir(directory) == 0);
  const Suite* suite = kSuites;
  while (suite->name != NULL && strcmp(suite->name, argv[1]) != 0) ++suite;
  CHECK(suite->name != NULL);
  suite->run();
  CHECK(chdir("..") == 0 && rmdir(directory) == 0);
  return 0;
}
