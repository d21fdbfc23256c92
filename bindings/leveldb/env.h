// `leveldb::Env::Default`, and the check that a program's own `Env` adds nothing to its files.
// siftdb does its own I/O, so an `Env` that moves, encrypts or watches files would be bypassed.

#ifndef SIFTDB_BINDINGS_LEVELDB_ENV_H_
#define SIFTDB_BINDINGS_LEVELDB_ENV_H_

#include <leveldb/env.h>

#include <string>

namespace siftdb::drop_in {

// `NotSupported` unless `env` hands the opening of files in `directory` straight to the default
// one, as a wrapper for threads, clocks or logs does.
leveldb::Status CheckEnv(leveldb::Env* env, const std::string& directory);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_ENV_H_
