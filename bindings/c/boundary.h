// What every C call does with its arguments, its results and its failures.

#ifndef SIFTDB_BINDINGS_C_BOUNDARY_H_
#define SIFTDB_BINDINGS_C_BOUNDARY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/c.h"
#include "siftdb/sequence_number.h"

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

// Nothing for NULL with a size of 0.
inline std::optional<std::string_view> OptionalBytes(const char* first, size_t size,
                                                     const char* name) {
  return first == nullptr && size == 0 ? std::nullopt : std::optional(Bytes(first, size, name));
}

// What errors call an array of pointers, the array of their sizes, and one of the pointers.
struct ArrayNames {
  const char* starts;
  const char* sizes;
  const char* element;
};

std::vector<std::string_view> ByteStrings(size_t count, const char* const* starts,
                                          const size_t* sizes, const ArrayNames& names);

inline std::vector<std::string_view> Keys(size_t count, const char* const* keys,
                                          const size_t* sizes) {
  return ByteStrings(count, keys, sizes, {"keys", "key_sizes", "one of keys"});
}

// Never null, which to C would mean absent.
inline const char* StartOf(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

inline const char* Lend(std::string_view bytes, size_t* size) {
  *size = bytes.size();
  return StartOf(bytes);
}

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

struct ErrorDeleter {
  void operator()(siftdb_error* error) const { siftdb_error_free(error); }
};
using OwnedError = std::unique_ptr<siftdb_error, ErrorDeleter>;

// Frees `error`, which a callback has returned.
absl::Status TakeStatus(siftdb_error* error);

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

// For a call that gives the caller a copy of some bytes, or NULL for `NotFound`. `call` returns a
// `StatusOr`, in whose value `view` finds them.
template <typename Call, typename View = std::identity>
siftdb_error* GuardedBytes(char** bytes, const char* name, size_t* size, const char* size_name,
                           Call call, View view = {}) noexcept {
  ClearResult(bytes);
  ClearResult(size);
  return Guarded([&] {
    Required(bytes, name);
    Required(size, size_name);
    const auto read = call();
    if (!read.ok()) return absl::IsNotFound(read.status()) ? absl::OkStatus() : read.status();
    const std::string_view found = std::invoke(view, *read);
    *bytes = CopyForCaller(found).release();
    *size = found.size();
    return absl::OkStatus();
  });
}

// For a call with a flag for each of `count` keys.
template <typename Call>
siftdb_error* GuardedFlags(bool* flags, size_t count, const char* name, Call call) noexcept {
  ClearResult(flags, count);
  return Guarded([&] {
    const std::span<bool> places = Array(flags, count, name);
    const absl::StatusOr<std::vector<bool>> answers = call();
    if (answers.ok()) std::ranges::copy(*answers, places.begin());
    return answers.status();
  });
}

// `sequence` as C has it, unless `outcome` is an error.
inline absl::StatusOr<uint64_t> NumberAfter(const absl::Status& outcome, SequenceNumber sequence) {
  if (!outcome.ok()) return outcome;
  return static_cast<uint64_t>(sequence);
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
