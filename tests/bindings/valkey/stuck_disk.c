// Preloaded into a server: no table is synced, so no flush ends, while its `dir` has a file
// "stuck".

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int descriptor) {
  char link[64];
  char path[4096] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const int is_table = readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".sst") != NULL;
  while (is_table && access("stuck", F_OK) == 0) usleep(2000);
  return (int)syscall(SYS_fdatasync, descriptor);
}

// Valkey would bind the module straight to the C library, past the function above.
void* dlopen(const char* file, int mode) {
  void* (*const original)(const char*, int) = dlsym(RTLD_NEXT, "dlopen");
  return original(file, mode & ~RTLD_DEEPBIND);
}
