// Reads options from a dict, whose names siftdb/options.py has checked. One that is left out stays
// as it is stored. A value of the wrong type or range raises an error that names the option.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_OPTIONS_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_OPTIONS_H_

#include "bindings/python/native/interpreter.h"
#include "siftdb/options.h"

namespace siftdb::python {

FamilyOptions ReadFamilyOptions(const nb::dict& given);
Options ReadDatabaseOptions(const nb::dict& given);

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_OPTIONS_H_
