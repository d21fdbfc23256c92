#include "db/write/precondition.h"

#include <algorithm>
#include <memory>

#include "absl/container/inlined_vector.h"
#include "db/format/batch_format.h"
#include "memtable/memtable.h"
#include "util/base/hash.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {
namespace {

bool IsAmong(const FamilyReads& reads, std::string_view changes) {
  if (changes.empty()) return false;
  absl::InlinedVector<std::string_view, 8> keys(reads.keys.begin(), reads.keys.end());
  std::ranges::sort(keys);
  bool found = false;
  ForEachChange(changes, [&](const Change& change) {
    if (change.family != reads.family->id()) return;
    const auto after = std::ranges::upper_bound(reads.ranges, change.key, {}, &KeySpan::begin);
    found |= change.kind == EntryKind::kRangeDeletion ||
             std::ranges::binary_search(keys, change.key) ||
             (after != reads.ranges.begin() && std::prev(after)->Holds(change.key));
  });
  return found;
}

bool IsWrittenIn(const Memtable& memtable, const FamilyReads& reads, Sequence since) {
  const auto is_old = [&](const Entry& newest) { return newest.sequence <= since; };
  for (const std::string_view key : reads.keys) {
    if (!memtable.MayContain(HashKey(key))) continue;
    bool is_written = false;
    memtable.Find(key).ForEachEntry([&](const Entry& newest) {
      is_written = !is_old(newest);
      return false;
    });
    if (is_written) return true;
  }
  return std::ranges::any_of(reads.ranges, [&](const KeySpan& keys) {
    return memtable.FirstWrittenAfter(since, keys, Direction::kForward).has_value();
  });
}

bool IsDeletedIn(const Memtable& memtable, const FamilyReads& reads, Sequence since) {
  const std::shared_ptr<const RangeTombstones> tombstones = memtable.range_tombstones().Indexed();
  if (tombstones == nullptr) return false;
  const auto covers_key = [&](std::string_view key) {
    return tombstones->Newest(key, kMaxSequence) > since;
  };
  const auto covers_some = [&](const KeySpan& keys) {
    return tombstones->FirstDeletedAfter(since, keys).has_value();
  };
  return std::ranges::any_of(reads.keys, covers_key) ||
         std::ranges::any_of(reads.ranges, covers_some);
}

bool MayBeWritten(const FamilyReads& reads, Sequence since) {
  const ReadStateGuard guard(*reads.family);
  if (guard.get() == nullptr || guard.get()->LastSequence() > since) return true;
  return std::ranges::any_of(guard.get()->memtables, [&](const auto& memtable) {
    return memtable->last_sequence() > since &&
           (IsWrittenIn(*memtable, reads, since) || IsDeletedIn(*memtable, reads, since));
  });
}

}  // namespace

bool Precondition::CertainlyHolds(Sequence last, std::string_view uncommitted) const {
  return std::ranges::none_of(reads, [&](const FamilyReads& each) {
    return IsAmong(each, uncommitted) || (last != as_of && MayBeWritten(each, as_of));
  });
}

}  // namespace siftdb::internal
