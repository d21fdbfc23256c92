#include "db/format/batch_format.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "absl/strings/str_cat.h"
#include "db/format/key_errors.h"
#include "util/base/status.h"

namespace siftdb::internal {

// In the order of `Mutation::Kind`.
constexpr std::array kMutationKinds = {EntryKind::kValue, EntryKind::kDeletion,
                                       EntryKind::kRangeDeletion, EntryKind::kOperand};

Change Change::Of(const Mutation& mutation) {
  return {.kind = kMutationKinds.at(Raw(mutation.kind)),
          .key = mutation.key,
          .value = mutation.kind == Mutation::Kind::kDelete ? "" : mutation.value,
          // Stored times are unsigned.
          .deadline = std::max(mutation.deadline.value_or(kNever), WallTime())};
}

Mutation Change::ToMutation(std::string_view family_name) const {
  const Change plain = Unpacked();
  return {static_cast<Mutation::Kind>(std::ranges::find(kMutationKinds, plain.kind) -
                                      kMutationKinds.begin()),
          key, plain.value, plain.deadline != kNever ? std::optional(plain.deadline) : std::nullopt,
          family_name};
}

absl::Status OverLimit(std::string_view what, size_t size_bytes, size_t limit_bytes) {
  // Every limit is a whole number of some unit.
  const int unit = std::min(std::countr_zero(limit_bytes) / 10, 3);
  constexpr const char* kUnits[] = {" bytes", " KiB", " MiB", " GiB"};
  return absl::InvalidArgumentError(absl::StrCat("a ", ToAbsl(what), " of ", size_bytes,
                                                 " bytes is over the limit of ",
                                                 limit_bytes >> 10 * unit, kUnits[unit]));
}

absl::Status FaultIn(const Change& change) {
  if (IsAllowed(change)) return absl::OkStatus();
  if (change.key.size() > kMaxKeyBytes) return OverLimit("key", change.key.size(), kMaxKeyBytes);
  if (change.kind != EntryKind::kRangeDeletion)
    return OverLimit("value", change.value.size(), kMaxValueBytes);
  if (change.value.size() > kMaxKeyBytes)
    return OverLimit("key", change.value.size(), kMaxKeyBytes);
  return absl::InvalidArgumentError("a range's lower bound is after its upper bound " +
                                    Quoted(change.value));
}

}  // namespace siftdb::internal
