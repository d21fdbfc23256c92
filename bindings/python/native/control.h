// Lets one thread watch and cancel a long call that another is making.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_CONTROL_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_CONTROL_H_

#include <atomic>
#include <cstdint>

#include "siftdb/progress.h"

namespace siftdb::python {

struct Control {
  ProgressListener Listener() {
    return [this](const Progress& progress) {
      total_bytes = progress.total_bytes;
      done_bytes = progress.done_bytes;
      return !is_cancelled;
    };
  }

  std::atomic<bool> is_cancelled = false;
  std::atomic<uint64_t> done_bytes = 0;
  std::atomic<uint64_t> total_bytes = 0;
};

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_CONTROL_H_
