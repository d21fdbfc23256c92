#include "tests/bindings/c/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void Check(bool holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  exit(1);
}

void CheckError(siftdb_error* error, siftdb_code code, const char* words, const char* file,
                int line) {
  const char* message = siftdb_error_message(error);
  const bool as_expected = siftdb_error_code(error) == code && strstr(message, words) != NULL;
  Check(as_expected, error != NULL ? message : "there was no error", file, line);
  siftdb_error_free(error);
}
