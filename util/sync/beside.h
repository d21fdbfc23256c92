// Work that runs beside its caller, who will want its result.

#ifndef SIFTDB_UTIL_SYNC_BESIDE_H_
#define SIFTDB_UTIL_SYNC_BESIDE_H_

#include <future>
#include <memory>
#include <utility>

#include "util/sync/executor.h"

namespace siftdb::internal {

// Whatever `work` refers to must last until the result has been waited for.
template <typename Work>
auto RunBeside(Executor& executor, Work work) {
  const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
  auto result = task->get_future();
  executor.Run([task] { (*task)(); });
  return result;
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_BESIDE_H_
