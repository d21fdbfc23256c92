// Bytes and failures, between siftdb's types and LevelDB's.

#ifndef SIFTDB_BINDINGS_LEVELDB_STATUS_H_
#define SIFTDB_BINDINGS_LEVELDB_STATUS_H_

#include <leveldb/slice.h>
#include <leveldb/status.h>

#include <exception>
#include <new>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace siftdb::drop_in {

inline std::string_view ToView(const leveldb::Slice& bytes) { return {bytes.data(), bytes.size()}; }

// Never null, which a caller in C could take for an absent value.
inline leveldb::Slice ToSlice(std::string_view bytes) {
  return {bytes.empty() ? "" : bytes.data(), bytes.size()};
}

// With the kind that LevelDB gives to the same failure.
leveldb::Status ToLevelDb(const absl::Status& status);

// For the `errno` of a call on `path`.
leveldb::Status FileError(const std::string& path, int number);

// Runs `call`, which returns a LevelDB status. LevelDB never throws, so its programs never catch.
template <typename Call>
leveldb::Status Guarded(Call call) noexcept {
  try {
    return call();
  } catch (const std::bad_alloc&) {
    return leveldb::Status::IOError("out of memory");
  } catch (const std::exception& thrown) {
    return leveldb::Status::IOError(thrown.what());
  }
}

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_STATUS_H_
