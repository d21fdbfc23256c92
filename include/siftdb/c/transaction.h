// Part of <siftdb/c.h>: the transactions of <siftdb/transaction.h>. One and its iterators are for
// one thread at a time.

#ifndef SIFTDB_C_TRANSACTION_H_
#define SIFTDB_C_TRANSACTION_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

// Runs `body` and commits, again after each conflict. An error from `body` abandons it, and is
// returned. `body` only borrows the transaction, and does not commit it.
SIFTDB_EXPORT siftdb_error* siftdb_transact(siftdb_db* db, const siftdb_write_options* options,
                                            siftdb_error* (*body)(void* context,
                                                                  siftdb_transaction* transaction),
                                            void* context);

SIFTDB_EXPORT siftdb_error* siftdb_transaction_begin(siftdb_db* db,
                                                     siftdb_transaction** transaction);
// Ends it, but does not free it. `SIFTDB_ABORTED` is a conflict.
SIFTDB_EXPORT siftdb_error* siftdb_transaction_commit(siftdb_transaction* transaction,
                                                      const siftdb_write_options* options);
// Abandons it, unless it has ended.
SIFTDB_EXPORT void siftdb_transaction_free(siftdb_transaction* transaction);

// ---- Its reads and writes. A `family` of NULL is that of the handle with which it began.

SIFTDB_EXPORT siftdb_error* siftdb_transaction_get(siftdb_transaction* transaction,
                                                   const siftdb_db* family, const char* key,
                                                   size_t key_size, char** value,
                                                   size_t* value_size);
SIFTDB_EXPORT siftdb_error* siftdb_transaction_contains(siftdb_transaction* transaction,
                                                        const siftdb_db* family, const char* key,
                                                        size_t key_size, bool* present);
SIFTDB_EXPORT siftdb_error* siftdb_transaction_iterator_new(siftdb_transaction* transaction,
                                                            const siftdb_db* family,
                                                            const siftdb_read_options* options,
                                                            siftdb_iterator** iterator);
SIFTDB_EXPORT siftdb_error* siftdb_transaction_scan(siftdb_transaction* transaction,
                                                    const siftdb_db* family,
                                                    const siftdb_read_options* options,
                                                    siftdb_scan_visitor visit, void* context);

// After one of these has failed, the commit fails too.
SIFTDB_EXPORT siftdb_error* siftdb_transaction_put(siftdb_transaction* transaction,
                                                   const siftdb_db* family, const char* key,
                                                   size_t key_size, const char* value,
                                                   size_t value_size);
SIFTDB_EXPORT siftdb_error* siftdb_transaction_delete(siftdb_transaction* transaction,
                                                      const siftdb_db* family, const char* key,
                                                      size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_transaction_merge(siftdb_transaction* transaction,
                                                     const siftdb_db* family, const char* key,
                                                     size_t key_size, const char* operand,
                                                     size_t operand_size);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_TRANSACTION_H_
