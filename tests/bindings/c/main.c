// Usage: c_test store|filters|memory

#define _POSIX_C_SOURCE 200809L  // NOLINT(readability-identifier-naming)

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bindings/c/check.h"

int main(int argc, char** argv) {
  char numbers[32];
  snprintf(numbers, sizeof numbers, "%d.%d.%d", SIFTDB_VERSION_MAJOR, SIFTDB_VERSION_MINOR,
           SIFTDB_VERSION_PATCH);
  CHECK(strcmp(siftdb_version(), numbers) == 0);

  char directory[] = "c_test.XXXXXX";
  CHECK(argc == 2 && mkdtemp(directory) != NULL && chdir(directory) == 0);
  if (strcmp(argv[1], "store") == 0) {
    TestStore();
  } else if (strcmp(argv[1], "filters") == 0) {
    TestFilters();
  } else {
    CHECK(strcmp(argv[1], "memory") == 0);
    TestRunningOutOfMemory();
  }
  CHECK(chdir("..") == 0 && rmdir(directory) == 0);
  return 0;
}
