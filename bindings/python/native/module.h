// The parts of the module siftdb._core. It is private to the package, which gives it docstrings,
// keywords and Python's own types; siftdb/_core.pyi lists it. Paths and the names of families cross
// as bytes, and times as milliseconds.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_MODULE_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_MODULE_H_

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "bindings/python/native/interpreter.h"

namespace siftdb::python {

void BindBackups(nb::module_& module);
void BindBatch(nb::module_& module);
void BindCursor(nb::module_& module);
void BindFeed(nb::module_& module);
void BindFilters(nb::module_& module);
void BindKeys(nb::module_& module);
void BindMerge(nb::module_& module);
void BindOptions(nb::module_& module);
void BindSession(nb::module_& module);
void BindShortcuts(nb::module_& module);
void BindSpace(nb::module_& module);
void BindStats(nb::module_& module);
void BindTables(nb::module_& module);
void BindTransaction(nb::module_& module);

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_MODULE_H_
