// The callbacks that several C calls take, as C++ ones.

#ifndef SIFTDB_BINDINGS_C_CALLBACKS_H_
#define SIFTDB_BINDINGS_C_CALLBACKS_H_

#include <string_view>

#include "bindings/c/boundary.h"
#include "siftdb/progress.h"

namespace siftdb::c {

inline auto Visitor(siftdb_scan_visitor visit, void* context) {
  return
      [visit = &Required(visit, "visit"), context](std::string_view key, std::string_view value) {
        return visit(context, StartOf(key), key.size(), StartOf(value), value.size());
      };
}

inline ProgressListener Listener(siftdb_progress_listener listener, void* context) {
  if (listener == nullptr) return {};
  return [=](const Progress& progress) {
    return listener(context, progress.done_bytes, progress.total_bytes);
  };
}

}  // namespace siftdb::c

#endif  // SIFTDB_BINDINGS_C_CALLBACKS_H_
