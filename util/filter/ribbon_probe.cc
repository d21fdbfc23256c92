#include "util/filter/ribbon_probe.h"

namespace siftdb::internal {

bool RibbonProbe::LaterColumnsPass(KeyHash hash) const {
  const Window window = WindowOf(hash);
  for (size_t first = kLaneCount; first < window.columns; first += kLaneCount) {
    if (!Passes(window, first)) return false;
  }
  return true;
}

}  // namespace siftdb::internal
