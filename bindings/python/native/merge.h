// A merge operator as Python holds it: a built-in one, or one that calls a Python function.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_MERGE_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_MERGE_H_

#include <memory>

#include "siftdb/merge_operator.h"

namespace siftdb::python {

struct SharedMergeOperator {
  std::shared_ptr<const MergeOperator> shared;
};

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_MERGE_H_
