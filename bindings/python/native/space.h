// One family of an open database, now or as of a snapshot. Every call needs the GIL, and releases
// it while it is in the engine.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_SPACE_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_SPACE_H_

#include <memory>
#include <string>
#include <utility>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/session.h"
#include "siftdb/family.h"
#include "siftdb/snapshot.h"

namespace siftdb::python {

class Space {
 public:
  Space(std::shared_ptr<Session> session, Family family)
      : session_(std::move(session)), family_(OwnValue(std::move(family))) {}

  const std::shared_ptr<Session>& session() const { return session_; }
  Family& family() const { return *family_; }

  void CheckUsable() const;
  // Also raises unless `other` is of the same open database.
  void CheckSibling(const Space& other) const;

  // This family as of now.
  Space Freeze() const;
  // The family of `other`, as of the same snapshot as this.
  Space Beside(const Space& other) const;
  // Ends the snapshot, for all of its families. Reads that are under way finish first.
  void Release() const { snapshot_->reset(); }
  // Only of a snapshot, as is `Release`.
  Owned<Snapshot> HoldSnapshot() const;

  // `call` gets the options that name the snapshot, if there is one.
  template <typename Call>
  auto Read(Call call) const {
    if (snapshot_ == nullptr) return session_->Run([&] { return call(*family_, kNow); });
    const Owned<Snapshot> held = HoldSnapshot();
    return session_->Run([&] { return call(*family_, ReadOptions{.snapshot = held.get()}); });
  }

  template <typename Call>
  auto Write(Call call) const {
    return session_->Run([&] { return call(*family_); });
  }

  bool Contains(nb::handle key_object) const {
    const Bytes key(key_object, "key");
    return Read([&](Family& family, const ReadOptions& at) { return family.Contains(*key, at); });
  }

  // Null if the key is absent.
  nb::object Get(nb::handle key_object) const;

  void Put(nb::handle key_object, nb::handle value_object, const WriteOptions& options) const {
    const Bytes key(key_object, "key");
    const Bytes value(value_object, "value");
    Write([&](Family& family) { return family.Put(*key, *value, options); });
  }

  bool PutIfAbsent(nb::handle key_object, nb::handle value_object,
                   const WriteOptions& options) const {
    const Bytes key(key_object, "key");
    const Bytes value(value_object, "value");
    return Write([&](Family& family) { return family.PutIfAbsent(*key, *value, options); });
  }

 private:
  static inline const ReadOptions kNow;

  std::shared_ptr<Session> session_;
  Owned<Family> family_;
  std::shared_ptr<Owned<Snapshot>> snapshot_;
};

// Makes an absent key a result and not a failure.
template <typename T>
absl::StatusOr<std::optional<T>> IfFound(absl::StatusOr<T> result) {
  if (result.ok()) return std::optional<T>(*std::move(result));
  if (absl::IsNotFound(result.status())) return std::optional<T>();
  return result.status();
}

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_SPACE_H_
