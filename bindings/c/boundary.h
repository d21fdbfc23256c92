// What every C call does with its arguments, its results and its failures.

#ifndef SIFTDB_BINDINGS_C_BOUNDARY_H_
#define SIFTDB_BINDINGS_C_BOUNDARY_H_

#include <cstddef>
#include <exception>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/c.h"

namespace siftdb::c {

// Thrown by the checks below, so that they fit inside an expression. `Guarded` catches it.
struct NullArgument {
  const char* name;
};

template <typename T>
T& Required(T* argument, const char* name) {
  if (argument == nullptr) throw NullArgument{name};
  return *argument;
}

template <typename T>
std::span<T> Array(T* first, size_t count, const char* name) {
  return {count == 0 ? first : &Required(first, name), count};
}

inline std::string_view Bytes(const char* first, size_t size, const char* name) {
  return {size == 0 ? "" : &Required(first, name), size};
}

std::vector<std::string_view> Keys(size_t count, const char* const* keys, const size_t* sizes);

// Call it for each result, before anything can fail.
template <typename T>
void ClearResult(T* first, size_t count = 1) {
  for (size_t i = 0; first != nullptr && i < count; ++i) first[i] = T{};
}

// With a NUL after it, for `siftdb_free`.
std::unique_ptr<char[]> CopyForCaller(std::string_view bytes);

// Null for OK.
siftdb_error* ErrorFor(const absl::Status& status) noexcept;
siftdb_error* ErrorFor(const std::exception_ptr& thrown) noexcept;

// Runs `call`, which returns a status or nothing, and lets no exception out.
template <typename Call>
siftdb_error* Guarded(Call call) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      return nullptr;
    } else {
      const absl::Status status = call();
      return status.ok() ? nullptr : ErrorFor(status);
    }
  } catch (...) {
    return ErrorFor(std::current_exception());
  }
}

// `Guarded` for a call with one result, which `call` returns as it is or in a `StatusOr`.
template <typename T, typename Call>
siftdb_error* GuardedResult(T* result, const char* name, Call call) noexcept {
  ClearResult(result);
  return Guarded([&] {
    T& place = Required(result, name);
    const absl::StatusOr<T> made = call();
    if (made.ok()) place = *made;
    return made.status();
  });
}

// For a handle that starts empty.
template <typename Handle>
siftdb_error* NewHandle(Handle** result, const char* name) {
  return GuardedResult(result, name, [] { return new Handle{}; });
}

template <typename Handle, typename Value>
absl::StatusOr<Handle*> HandleFor(absl::StatusOr<Value> made) {
  if (!made.ok()) return made.status();
  return new Handle{*std::move(made)};
}

}  // namespace siftdb::c

#endif  // SIFTDB_BINDINGS_C_BOUNDARY_H_
