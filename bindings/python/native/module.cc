#include "bindings/python/native/module.h"

#include "bindings/python/native/errors.h"
#include "siftdb/limits.h"
#include "siftdb/version.h"

// NOLINTNEXTLINE(readability-identifier-naming, performance-unnecessary-value-param): nanobind's.
NB_MODULE(_core, module) {
  using namespace siftdb::python;

  // A daemon thread keeps its objects past the exit, and that is no leak to warn a user of.
  nb::set_leak_warnings(false);
  HomeProcess::WatchForks();
  ImportErrors();

  module.attr("VERSION") = SIFTDB_VERSION;
  module.attr("MAX_KEY_BYTES") = siftdb::kMaxKeyBytes;
  module.attr("MAX_VALUE_BYTES") = siftdb::kMaxValueBytes;
  for (const auto bind :
       {BindKeys, BindMerge, BindOptions, BindCursor, BindSession, BindSpace, BindShortcuts,
        BindBatch, BindTransaction, BindFeed, BindBackups, BindTables, BindStats, BindFilters}) {
    bind(module);
  }
}
