// Preloaded into the tests by .ci/release: threads pause at random after they wake or unlock, and
// around changes to files. That brings out orders of events which only a busy machine would see.
// With SIFTDB_LAG_MAIN set the main thread pauses, and otherwise all the others.

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// Declares `original`, the function of that name which this library hides.
#define FIND_ORIGINAL(name)                  \
  static __typeof__(name)* _Atomic original; \
  if (original == NULL) original = dlsym(RTLD_NEXT, #name)

// Pauses get rarer as they add up, so that a long test still ends.
static void MaybePause(unsigned one_in) {
  static atomic_uint paused_microseconds;
  static _Thread_local unsigned seed;
  static _Thread_local int is_chosen;
  if (seed == 0) {
    seed = (unsigned)gettid();
    is_chosen = (gettid() == getpid()) == (getenv("SIFTDB_LAG_MAIN") != NULL);
  }
  if (!is_chosen || rand_r(&seed) % (one_in * (2 + paused_microseconds / 20000)) != 0) return;
  const unsigned longest_microseconds = rand_r(&seed) % 16 == 0 ? 64000 : 8000;
  const unsigned microseconds = rand_r(&seed) % longest_microseconds;
  paused_microseconds += microseconds;
  const int error = errno;
  usleep(microseconds);
  errno = error;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) {
  FIND_ORIGINAL(pthread_mutex_unlock);
  const int result = original(mutex);
  MaybePause(32);
  return result;
}

int pthread_cond_wait(pthread_cond_t* cond, pthread_mutex_t* mutex) {
  FIND_ORIGINAL(pthread_cond_wait);
  const int result = original(cond, mutex);
  pthread_mutex_unlock(mutex);
  MaybePause(1);
  pthread_mutex_lock(mutex);
  return result;
}

int openat(int fd, const char* file, int oflag, ...) {
  va_list rest;
  va_start(rest, oflag);
  const int creates = (oflag & O_CREAT) != 0 || (oflag & O_TMPFILE) == O_TMPFILE;
  const int result = (int)syscall(SYS_openat, fd, file, oflag, creates ? va_arg(rest, int) : 0);
  va_end(rest);
  if (creates) MaybePause(1);
  return result;
}

int unlinkat(int fd, const char* name, int flag) {
  MaybePause(1);
  return (int)syscall(SYS_unlinkat, fd, name, flag);
}

int fsync(int fd) {
  MaybePause(1);
  return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fildes) {
  MaybePause(1);
  return (int)syscall(SYS_fdatasync, fildes);
}
