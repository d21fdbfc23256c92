// Changes that are collected under the GIL and written without it.

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/space.h"
#include "siftdb/write_batch.h"

namespace siftdb::python {
namespace {

class Batch {
 public:
  explicit Batch(Space home) : home_(std::move(home)) {}

  void Add(const Space& space, Mutation::Kind kind, nb::handle key_object, nb::handle value_object,
           std::optional<int64_t> deadline_ms) {
    const Bytes key(key_object, "key");
    const Bytes value(value_object, "value");
    Mutation mutation = {.kind = kind, .key = *key, .value = *value};
    if (deadline_ms.has_value()) {
      mutation.deadline = Deadline(std::chrono::milliseconds(*deadline_ms));
    }
    home_.CheckSibling(space);
    changes().In(space.family()).Add(mutation);
  }

  size_t Count() { return changes().Count(); }

  void Clear() {
    changes();
    changes_ = OwnValue(WriteBatch());
  }

  // Leaves the batch empty, or as it was if the write fails.
  void Commit(const WriteOptions& options) {
    changes();
    // Other threads may add to the batch while the GIL is released, so they get a new one.
    const Owned<WriteBatch> taken = std::exchange(changes_, OwnValue(WriteBatch()));
    try {
      home_.Write([&](Family& family) { return family.Write(*taken, options); });
    } catch (...) {
      if (changes_ != nullptr) {
        taken->Append(*changes_);
        changes_ = taken;
      }
      throw;
    }
  }

  void Close() { changes_.reset(); }

 private:
  // Raises unless the batch can be used.
  WriteBatch& changes() {
    home_.session()->CheckUsable();
    if (changes_ == nullptr) Raise("ClosedError", "the batch has ended with its `with` block");
    return *changes_;
  }

  Space home_;
  Owned<WriteBatch> changes_ = OwnValue(WriteBatch());
};

}  // namespace

void BindBatch(nb::module_& module) {
  nb::enum_<Mutation::Kind>(module, "Change")
      .value("PUT", Mutation::Kind::kPut)
      .value("DELETE", Mutation::Kind::kDelete)
      .value("DELETE_RANGE", Mutation::Kind::kDeleteRange)
      .value("MERGE", Mutation::Kind::kMerge);
  nb::class_<Batch>(module, "Batch")
      .def(nb::init<Space>())
      .def("add", &Batch::Add, kAny, kAny, kAny, kAny, kAny)
      .def("count", &Batch::Count)
      .def("clear", &Batch::Clear)
      .def("commit", &Batch::Commit)
      .def("close", &Batch::Close);
}

}  // namespace siftdb::python
