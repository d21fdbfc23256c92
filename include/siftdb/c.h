// siftdb for C99, and for other languages through their foreign-function interfaces. Each call does
// what its namesake in <siftdb/db.h> or <siftdb/filter.h> does, and is as safe between threads.
//
// Errors. A call that can fail returns a `siftdb_error*`: NULL for success, or else an error for
// the caller to free. Its results are then NULL, 0 or false. No exception leaves any call.
//
// Ownership. A handle is the caller's until it goes to its `_free` call, or to `siftdb_close`,
// which must be the last use of it in any thread. Those calls accept NULL. Handles may be freed in
// any order. Bytes that come back through a `char**` are the caller's, for `siftdb_free`, and are
// followed by a NUL that their size does not count. Bytes that are passed in are never kept.
//
// NULL. It means the defaults in place of options, and no bytes beside a size of 0. Anywhere else,
// unless a comment allows it, a call that can fail refuses it and others must not be given it.
//
// Callbacks. Each gets the `context` that was passed beside it, and borrows its other arguments
// until it returns. It runs in the caller's thread unless its comment says otherwise, and must not
// throw or jump out.
//
// Structs keep their layout in later versions, like the calls.

#ifndef SIFTDB_C_H_
#define SIFTDB_C_H_

#include "siftdb/c/backup.h"
#include "siftdb/c/base.h"
#include "siftdb/c/batch.h"
#include "siftdb/c/call_options.h"
#include "siftdb/c/change_feed.h"
#include "siftdb/c/db.h"
#include "siftdb/c/filter.h"
#include "siftdb/c/iterator.h"
#include "siftdb/c/key_space.h"
#include "siftdb/c/merge_operator.h"
#include "siftdb/c/monitoring.h"
#include "siftdb/c/options.h"
#include "siftdb/c/table_file.h"
#include "siftdb/c/transaction.h"

#endif  // SIFTDB_C_H_
