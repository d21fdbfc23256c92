#include <cstddef>
#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "bindings/c/callbacks.h"
#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::DatabaseOf;
using siftdb::c::Guarded;
using siftdb::c::GuardedBytes;
using siftdb::c::GuardedResult;
using siftdb::c::IteratorHandle;
using siftdb::c::KeySpaceOf;
using siftdb::c::OneWrite;
using siftdb::c::OrDefaults;
using siftdb::c::Required;
using siftdb::c::TakeStatus;
using siftdb::c::Visitor;

struct siftdb_transaction {
  std::unique_ptr<siftdb::Transaction> owned;  // null if `siftdb_transact` has lent it
  siftdb::Transaction& value;
  siftdb::TransactionPart home;  // for a `family` of NULL
  // The engine never sees a write that has a NULL argument, so it would commit the others.
  bool has_lost_a_write = false;
};

namespace {

siftdb::TransactionPart PartOf(siftdb_transaction* transaction, const siftdb_db* family) {
  Required(transaction, "transaction");
  return family != nullptr ? transaction->value.In(KeySpaceOf(family)) : transaction->home;
}

template <typename Change>
siftdb_error* ChangeTransaction(siftdb_transaction* transaction, const siftdb_db* family,
                                Change change) {
  bool has_arrived = false;
  siftdb_error* const error = Guarded([&] {
    absl::Status outcome = change(PartOf(transaction, family));
    has_arrived = true;
    return outcome;
  });
  if (transaction != nullptr && !has_arrived) transaction->has_lost_a_write = true;
  return error;
}

absl::Status CheckWhole(const siftdb_transaction& transaction) {
  if (!transaction.has_lost_a_write) return absl::OkStatus();
  return absl::FailedPreconditionError("one of the transaction's writes has failed");
}

}  // namespace

siftdb_error* siftdb_transact(siftdb_db* db, const siftdb_write_options* options,
                              siftdb_error* (*body)(void* context, siftdb_transaction* transaction),
                              void* context) {
  return Guarded([&] {
    Required(body, "body");
    const auto run = [&](siftdb::Transaction& attempt) {
      siftdb_transaction lent{nullptr, attempt, attempt.In(KeySpaceOf(db))};
      const absl::Status outcome = TakeStatus(body(context, &lent));
      return outcome.ok() ? CheckWhole(lent) : outcome;
    };
    return DatabaseOf(db).Transact(run, OneWrite(options).options());
  });
}

siftdb_error* siftdb_transaction_begin(siftdb_db* db, siftdb_transaction** transaction) {
  return GuardedResult(transaction, "transaction", [&] {
    auto owned = std::make_unique<siftdb::Transaction>(DatabaseOf(db).Begin());
    siftdb::Transaction& begun = *owned;
    return new siftdb_transaction{std::move(owned), begun, begun.In(KeySpaceOf(db))};
  });
}

siftdb_error* siftdb_transaction_commit(siftdb_transaction* transaction,
                                        const siftdb_write_options* options) {
  return Guarded([&] {
    if (Required(transaction, "transaction").owned == nullptr)
      return absl::InvalidArgumentError("siftdb_transact commits its transaction itself");
    siftdb::Transaction ending = std::move(transaction->value);  // so that a refusal ends it too
    const absl::Status whole = CheckWhole(*transaction);
    return whole.ok() ? ending.Commit(OneWrite(options).options()) : whole;
  });
}

void siftdb_transaction_free(siftdb_transaction* transaction) {
  if (transaction != nullptr && transaction->owned != nullptr) delete transaction;
}

siftdb_error* siftdb_transaction_get(siftdb_transaction* transaction, const siftdb_db* family,
                                     const char* key, size_t key_size, char** value,
                                     size_t* value_size) {
  return GuardedBytes(value, "value", value_size, "value_size",
                      [&] { return PartOf(transaction, family).Get(Bytes(key, key_size, "key")); });
}

siftdb_error* siftdb_transaction_contains(siftdb_transaction* transaction, const siftdb_db* family,
                                          const char* key, size_t key_size, bool* present) {
  return GuardedResult(present, "present", [&] {
    return PartOf(transaction, family).Contains(Bytes(key, key_size, "key"));
  });
}

siftdb_error* siftdb_transaction_iterator_new(siftdb_transaction* transaction,
                                              const siftdb_db* family,
                                              const siftdb_read_options* options,
                                              siftdb_iterator** iterator) {
  return GuardedResult(iterator, "iterator", [&] {
    return IteratorHandle(PartOf(transaction, family).NewIterator(OrDefaults(options)));
  });
}

siftdb_error* siftdb_transaction_scan(siftdb_transaction* transaction, const siftdb_db* family,
                                      const siftdb_read_options* options, siftdb_scan_visitor visit,
                                      void* context) {
  return Guarded([&] {
    return PartOf(transaction, family).Scan(OrDefaults(options), Visitor(visit, context));
  });
}

siftdb_error* siftdb_transaction_put(siftdb_transaction* transaction, const siftdb_db* family,
                                     const char* key, size_t key_size, const char* value,
                                     size_t value_size) {
  return ChangeTransaction(transaction, family, [&](siftdb::TransactionPart part) {
    return part.Put(Bytes(key, key_size, "key"), Bytes(value, value_size, "value"));
  });
}

siftdb_error* siftdb_transaction_delete(siftdb_transaction* transaction, const siftdb_db* family,
                                        const char* key, size_t key_size) {
  return ChangeTransaction(transaction, family, [&](siftdb::TransactionPart part) {
    return part.Delete(Bytes(key, key_size, "key"));
  });
}

siftdb_error* siftdb_transaction_merge(siftdb_transaction* transaction, const siftdb_db* family,
                                       const char* key, size_t key_size, const char* operand,
                                       size_t operand_size) {
  return ChangeTransaction(transaction, family, [&](siftdb::TransactionPart part) {
    return part.Merge(Bytes(key, key_size, "key"), Bytes(operand, operand_size, "operand"));
  });
}
