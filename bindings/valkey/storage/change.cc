#include "bindings/valkey/storage/change.h"

#include <cstdint>

#include "bindings/valkey/storage/coding.h"

namespace siftdb::valkey {
namespace {

enum ChangeFlag : uint64_t { kHasRecord = 1, kHasValue = 2, kHasDeadline = 4, kReplaces = 8 };
constexpr uint64_t kAllChangeFlags = kHasRecord | kHasValue | kHasDeadline | kReplaces;

absl::Status MalformedChanges() { return absl::InvalidArgumentError("malformed list of changes"); }

}  // namespace

void Change::AppendTo(std::string& changes) const {
  const Record stored = record.value_or(Record{});
  uint64_t flags = 0;
  if (record.has_value()) flags |= kHasRecord;
  if (!stored.value.empty()) flags |= kHasValue;
  if (stored.deadline != kNoDeadline) flags |= kHasDeadline;
  if (replaces.has_value()) flags |= kReplaces;

  AppendVarint(changes, flags);
  AppendSized(changes, member);
  if ((flags & kHasValue) != 0) AppendSized(changes, stored.value);
  if ((flags & kHasDeadline) != 0) AppendDeadline(changes, stored.deadline);
  if ((flags & kReplaces) != 0) AppendDeadline(changes, *replaces);
}

absl::Status ForEachChange(std::string_view changes, absl::FunctionRef<void(const Change&)> visit) {
  for (Decoder decoder(changes); !decoder.rest().empty();) {
    const uint64_t flags = decoder.ReadVarint();
    Change change = {decoder.ReadSized()};
    Record record;
    if ((flags & kHasValue) != 0) record.value = decoder.ReadSized();
    if ((flags & kHasDeadline) != 0) record.deadline = decoder.ReadDeadline();
    if ((flags & kHasRecord) != 0) change.record = record;
    if ((flags & kReplaces) != 0) change.replaces = decoder.ReadDeadline();
    if (!decoder.ok() || flags > kAllChangeFlags || change.member.size() > kMaxMemberBytes)
      return MalformedChanges();
    visit(change);
  }
  return absl::OkStatus();
}

absl::StatusOr<Effect> Effect::Decode(std::string_view encoded) {
  Decoder decoder(encoded);
  const Effect effect = {Stamp::ReadFrom(decoder), Stamp::ReadFrom(decoder), decoder.rest()};
  if (!decoder.ok()) return MalformedChanges();
  return effect;
}

std::string Effect::Encode() const {
  std::string encoded;
  encoded.reserve(2 * sizeof(Stamp) + changes.size());
  before.AppendTo(encoded);
  after.AppendTo(encoded);
  encoded += changes;
  return encoded;
}

}  // namespace siftdb::valkey
