// A Python iterator over a range of keys. Every call needs the GIL.
//
// Releasing the GIL for each key would cost more than the key, and up to a whole time slice beside
// a busy thread. So it reads ahead, twice as far each time, which keeps a short scan cheap too.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_CURSOR_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_CURSOR_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "bindings/python/native/session.h"
#include "siftdb/iterator.h"

namespace siftdb::python {

class Cursor {
 public:
  enum class Yield { kKeys, kValues, kItems };

  // `turn` is that of the iterator's transaction, if it has one.
  Cursor(std::shared_ptr<Session> session, Iterator iterator, Yield yield, bool reverse,
         Turn turn = nullptr);

  // Null, with `StopIteration` set, at the end.
  nb::object Next();

  // Passes over the remaining keys.
  size_t Count();

 private:
  // False at the end. An error is raised only once the rows ahead of it have been taken.
  bool Refill();
  // Runs without the GIL.
  void ReadAhead();
  nb::bytes TakeField();

  std::shared_ptr<Session> session_;
  Turn turn_;
  Owned<Iterator> iterator_;
  Yield yield_;
  bool reverse_;
  bool is_reading_ = false;  // some thread is in `ReadAhead`, and has the members below to itself

  size_t rows_to_read_ = 0;  // 0 before the first seek
  std::optional<absl::Status> end_;
  std::string fields_;
  std::vector<size_t> field_ends_;
  size_t next_field_ = 0;
};

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_CURSOR_H_
