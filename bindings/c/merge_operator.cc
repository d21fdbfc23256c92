#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::Required;
using siftdb::c::StartOf;
using siftdb::c::TakeStatus;

// A callback works on the engine's own string, so that applying an operand copies no value.
struct siftdb_buffer {
  std::string& value;
};

namespace {

class CallbackOperator final : public siftdb::MergeOperator {
 public:
  CallbackOperator(std::string name, const siftdb_merge_callbacks& callbacks, void* context)
      : name_(std::move(name)), callbacks_(callbacks), context_(context) {}
  CallbackOperator(const CallbackOperator&) = delete;
  CallbackOperator& operator=(const CallbackOperator&) = delete;
  ~CallbackOperator() override {
    if (callbacks_.release != nullptr) callbacks_.release(context_);
  }

  std::string_view name() const override { return name_; }

  absl::Status Apply(std::string_view key, std::string_view operand, bool exists,
                     std::string& value) const override {
    siftdb_buffer buffer{value};
    return TakeStatus(callbacks_.apply(context_, StartOf(key), key.size(), StartOf(operand),
                                       operand.size(), exists, &buffer));
  }

  absl::Status Check(std::string_view operand) const override {
    if (callbacks_.check == nullptr) return absl::OkStatus();
    return TakeStatus(callbacks_.check(context_, StartOf(operand), operand.size()));
  }

  bool Combine(std::string& earlier, std::string_view later) const override {
    siftdb_buffer buffer{earlier};
    return callbacks_.combine != nullptr &&
           callbacks_.combine(context_, &buffer, StartOf(later), later.size());
  }

 private:
  const std::string name_;
  const siftdb_merge_callbacks callbacks_;
  void* const context_;
};

}  // namespace

siftdb_error* siftdb_merge_operator_new(const char* name, const siftdb_merge_callbacks* callbacks,
                                        void* context, siftdb_merge_operator** merge) {
  return GuardedResult(merge, "merge", [&] {
    Required(Required(callbacks, "callbacks").apply, "callbacks->apply");
    // The handle first, so that nothing can fail once there is an operator to release `context`.
    auto handle = std::make_unique<siftdb_merge_operator>();
    handle->value =
        std::make_shared<CallbackOperator>(&Required(name, "name"), *callbacks, context);
    return handle.release();
  });
}

siftdb_error* siftdb_merge_operator_counter(siftdb_merge_operator** merge) {
  return GuardedResult(merge, "merge",
                       [&] { return new siftdb_merge_operator{siftdb::CounterOperator()}; });
}

siftdb_error* siftdb_merge_operator_append(const char* separator, size_t separator_size,
                                           siftdb_merge_operator** merge) {
  return GuardedResult(merge, "merge", [&] {
    return new siftdb_merge_operator{
        siftdb::AppendOperator(Bytes(separator, separator_size, "separator"))};
  });
}

void siftdb_merge_operator_free(siftdb_merge_operator* merge) { delete merge; }

char* siftdb_buffer_bytes(siftdb_buffer* buffer, size_t* size) {
  *size = buffer->value.size();
  return buffer->value.data();
}

siftdb_error* siftdb_buffer_assign(siftdb_buffer* buffer, const char* bytes, size_t size) {
  return Guarded([&] { Required(buffer, "buffer").value.assign(Bytes(bytes, size, "bytes")); });
}

siftdb_error* siftdb_buffer_append(siftdb_buffer* buffer, const char* bytes, size_t size) {
  return Guarded([&] { Required(buffer, "buffer").value.append(Bytes(bytes, size, "bytes")); });
}
