// A transaction's calls in one family. The engine's transaction is for one thread at a time, so its
// parts and iterators take turns.

#include "siftdb/transaction.h"

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "bindings/python/native/bytes.h"
#include "bindings/python/native/cursor.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/space.h"

namespace siftdb::python {
namespace {

class SharedTransaction {
  // Ahead of its callers, which need its deduced type.
  template <typename Call>
  auto Use(Call call) const {
    return space_.Write([&](Family& family) -> std::invoke_result_t<Call, TransactionPart> {
      const std::lock_guard lock(*turn_);
      if (!transaction_->has_value()) {
        return absl::FailedPreconditionError("the transaction has ended");
      }
      return call((*transaction_)->In(family));
    });
  }

 public:
  // It has no transaction until `Hold`.
  explicit SharedTransaction(Space space) : space_(std::move(space)) {}

  // These two run without the GIL. `Take` leaves it ended.
  void Hold(Transaction transaction) const {
    const std::lock_guard lock(*turn_);
    *transaction_ = std::move(transaction);
  }
  std::optional<Transaction> Take() const {
    const std::lock_guard lock(*turn_);
    return std::exchange(*transaction_, std::nullopt);
  }

  SharedTransaction In(const Space& other) const {
    space_.CheckSibling(other);
    SharedTransaction part = *this;
    part.space_ = other;
    return part;
  }

  nb::object Get(nb::handle key_object) const {
    const Bytes key(key_object, "key");
    return ToBytesOrNone(Use([&](TransactionPart part) { return IfFound(part.Get(*key)); }));
  }

  bool Contains(nb::handle key_object) const {
    const Bytes key(key_object, "key");
    return Use([&](TransactionPart part) { return part.Contains(*key); });
  }

  void Delete(nb::handle key_object) const {
    const Bytes key(key_object, "key");
    Use([&](TransactionPart part) { return part.Delete(*key); });
  }

  template <absl::Status (TransactionPart::*Call)(std::string_view, std::string_view)>
  void Write(nb::handle key_object, nb::handle value_object) const {
    const Bytes key(key_object, "key");
    const Bytes value(value_object, "value");
    Use([&](TransactionPart part) { return (part.*Call)(*key, *value); });
  }

  Cursor NewCursor(const ReadOptions& range, Cursor::Yield yield, bool reverse) const {
    Iterator iterator = Use(
        [&](TransactionPart part) { return absl::StatusOr<Iterator>(part.NewIterator(range)); });
    return {space_.session(), std::move(iterator), yield, reverse, turn_};
  }

  void Commit(const WriteOptions& options) const {
    absl::Status outcome;
    Use([&](const TransactionPart& /*part*/) {
      outcome = std::exchange(*transaction_, std::nullopt)->Commit(options);
      return absl::IsAborted(outcome) ? absl::OkStatus() : outcome;
    });
    if (!outcome.ok()) Raise("ConflictError", std::string(outcome.message()));
  }

  void Abort() const {
    if (space_.session()->is_closed()) return;
    space_.session()->Ask([&] {
      const std::lock_guard lock(*turn_);
      transaction_->reset();
    });
  }

 private:
  Space space_;
  Turn turn_ = std::make_shared<std::mutex>();
  Owned<std::optional<Transaction>> transaction_ = OwnValue(std::optional<Transaction>(), turn_);
};

SharedTransaction Begin(const Space& space) {
  SharedTransaction shared(space);
  space.session()->Ask([&] { shared.Hold(space.session()->db().Begin()); });
  return shared;
}

// One attempt of `Transact`. Python may keep what it is given, so it gets the transaction itself,
// and not a reference, until `body` returns. An exception of `body` stays set for `Raise`.
absl::Status Attempt(const Space& space, nb::handle body, Transaction& transaction) {
  bool has_raised = false;
  WithGil([&] {
    const SharedTransaction shared(space);
    WithoutGil([&] { shared.Hold(std::move(transaction)); });
    has_raised = !CallPython(body, nb::make_tuple(SharedTransaction(shared))).is_valid();
    const nb::error_scope kept;
    if (space.session()->is_closed()) return;
    WithoutGil([&] {
      if (std::optional<Transaction> back = shared.Take()) transaction = *std::move(back);
    });
  });
  if (has_raised) return absl::CancelledError();
  return absl::OkStatus();
}

void Transact(const Space& space, const nb::callable& body, const WriteOptions& options) {
  space.session()->Run([&] {
    return space.session()->db().Transact(
        [&](Transaction& transaction) { return Attempt(space, body, transaction); }, options);
  });
}

}  // namespace

void BindTransaction(nb::module_& module) {
  nb::class_<SharedTransaction>(module, "Transaction")
      .def_static("begin", Begin)
      .def_static("transact", Transact)
      .def("beside", &SharedTransaction::In)
      .def("get", &SharedTransaction::Get, kAny)
      .def("contains", &SharedTransaction::Contains, kAny)
      .def("put", &SharedTransaction::Write<&TransactionPart::Put>, kAny, kAny)
      .def("merge", &SharedTransaction::Write<&TransactionPart::Merge>, kAny, kAny)
      .def("delete", &SharedTransaction::Delete, kAny)
      .def("cursor", &SharedTransaction::NewCursor)
      .def("commit", &SharedTransaction::Commit)
      .def("abort", &SharedTransaction::Abort);
}

}  // namespace siftdb::python
