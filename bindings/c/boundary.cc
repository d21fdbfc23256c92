#include "bindings/c/boundary.h"

#include <algorithm>
#include <new>
#include <string>

struct siftdb_error {
  siftdb_code code;
  std::string message;
};

namespace siftdb::c {
namespace {

// Needs no memory when it is wanted, and is never freed.
siftdb_error* OutOfMemory() {
  static siftdb_error error{SIFTDB_RESOURCE_EXHAUSTED, "out of memory"};
  return &error;
}

siftdb_error* NewError(siftdb_code code, std::string_view message,
                       std::string_view more = "") noexcept {
  try {
    return new siftdb_error{code, std::string(message).append(more)};
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  }
}

}  // namespace

std::vector<std::string_view> ByteStrings(size_t count, const char* const* starts,
                                          const size_t* sizes, const ArrayNames& names) {
  const auto pointers = Array(starts, count, names.starts);
  const auto lengths = Array(sizes, count, names.sizes);
  std::vector<std::string_view> all(count);
  for (size_t i = 0; i < count; ++i) all[i] = Bytes(pointers[i], lengths[i], names.element);
  return all;
}

std::unique_ptr<char[]> CopyForCaller(std::string_view bytes) {
  auto copy = std::make_unique_for_overwrite<char[]>(bytes.size() + 1);
  *std::ranges::copy(bytes, copy.get()).out = '\0';
  return copy;
}

siftdb_error* ErrorFor(const absl::Status& status) noexcept {
  if (status.ok()) return nullptr;
  return NewError(status.raw_code(), {status.message().data(), status.message().size()});
}

siftdb_error* ErrorFor(const std::exception_ptr& thrown) noexcept {
  try {
    std::rethrow_exception(thrown);
  } catch (const NullArgument& argument) {
    return NewError(SIFTDB_INVALID_ARGUMENT, argument.name, " is NULL");
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const std::exception& other) {
    return NewError(SIFTDB_INTERNAL, other.what());
  } catch (...) {
    return NewError(SIFTDB_INTERNAL, "an unknown exception");
  }
}

absl::Status TakeStatus(siftdb_error* error) {
  if (error == nullptr) return absl::OkStatus();
  const OwnedError owned(error);
  return {static_cast<absl::StatusCode>(error->code), error->message};
}

}  // namespace siftdb::c

const char* siftdb_version() { return SIFTDB_VERSION; }

void siftdb_free(char* bytes) { delete[] bytes; }

siftdb_code siftdb_error_code(const siftdb_error* error) {
  return error != nullptr ? error->code : SIFTDB_OK;
}

const char* siftdb_error_message(const siftdb_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}

// `NotFound` is no code in C: from a merge operator it would pass for an absent key.
siftdb_error* siftdb_error_new(siftdb_code code, const char* message) {
  const bool is_known = code == SIFTDB_CANCELLED || code == SIFTDB_INVALID_ARGUMENT ||
                        (code >= SIFTDB_ALREADY_EXISTS && code <= SIFTDB_DATA_LOSS);
  return siftdb::c::NewError(is_known ? code : SIFTDB_INTERNAL, message != nullptr ? message : "");
}

void siftdb_error_free(siftdb_error* error) {
  if (error != siftdb::c::OutOfMemory()) delete error;
}
