// A filter of any kind, for the C calls that make and use one.

#ifndef SIFTDB_BINDINGS_C_FILTER_HANDLE_H_
#define SIFTDB_BINDINGS_C_FILTER_HANDLE_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "bindings/c/boundary.h"
#include "siftdb/filter.h"

struct siftdb_filter {
  // Null for another kind.
  template <typename Kind>
  Kind* As() const {
    return value->kind() == Kind::kKind ? static_cast<Kind*>(value.get()) : nullptr;
  }

  // The result of `call` on the filter, if that is one of `Kinds`. Otherwise the error says that it
  // cannot do `ability`.
  template <typename Result, typename Kind, typename... Kinds, typename Call>
  Result With(const char* ability, Call call) const {
    if (Kind* const known = As<Kind>()) return call(*known);
    if constexpr (sizeof...(Kinds) > 0) {
      return With<Result, Kinds...>(ability, call);
    } else {
      return Lacks(ability);
    }
  }

  absl::Status Lacks(const char* ability) const {
    return absl::InvalidArgumentError(
        absl::StrCat("a ", std::string(value->kind()), " filter cannot ", ability));
  }

  std::unique_ptr<siftdb::Filter> value;
};

#endif  // SIFTDB_BINDINGS_C_FILTER_HANDLE_H_
