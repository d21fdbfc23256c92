#include "bindings/valkey/storage/view.h"

#include <optional>
#include <string>

#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change.h"

namespace siftdb::valkey {
namespace {

constexpr size_t kChunkBytes = size_t{128} << 10;

// The database's keys for some members, in one buffer.
class MemberKeys {
 public:
  MemberKeys(CollectionId id, Members members) {
    const std::string prefix = MembersOf(id);
    size_t size_bytes = 0;
    for (const std::string_view member : members) size_bytes += kPrefixBytes + member.size();
    bytes_.reserve(size_bytes);
    keys_.reserve(members.size());
    for (const std::string_view member : members) {
      const size_t start = bytes_.size();
      bytes_.append(prefix).append(member);
      keys_.push_back(std::string_view(bytes_).substr(start));
    }
  }
  MemberKeys(const MemberKeys&) = delete;
  MemberKeys& operator=(const MemberKeys&) = delete;

  Members keys() const { return keys_; }

 private:
  std::string bytes_;
  std::vector<std::string_view> keys_;
};

const Overlay::Records& RecordsOf(const Overlay* overlay) {
  static const auto* const none = new Overlay::Records;
  return overlay != nullptr ? overlay->records() : *none;
}

}  // namespace

absl::StatusOr<std::vector<bool>> View::Contains(Members members) const {
  if (snapshot == nullptr) return db->MultiContains(MemberKeys(id, members).keys());
  // A snapshot stops the database's clock, so the records have to say what has expired since.
  std::vector<bool> flags(members.size());
  SIFT_RETURN_IF_ERROR(Find(members, [&](size_t index, const Record&) { flags[index] = true; }));
  return flags;
}

absl::Status View::Find(Members members,
                        absl::FunctionRef<void(size_t index, const Record&)> found) const {
  const Deadline now = Now();
  const Overlay::Records& newer = RecordsOf(overlay.get());
  const auto offer = [&](size_t index, const std::optional<Record>& record) {
    if (record.has_value() && record->deadline > now) found(index, *record);
  };
  for (size_t i = 0; i < members.size() && !newer.empty(); ++i) {
    if (const auto match = newer.find(members[i]); match != newer.end()) offer(i, match->second);
  }
  const auto decode = [&](size_t index, std::string_view stored) {
    if (!newer.contains(members[index])) offer(index, Record::Decode(stored));
  };
  return db->MultiGet(MemberKeys(id, members).keys(), decode, {.snapshot = snapshot.get()});
}

absl::Status View::Walk(
    std::string_view first,
    absl::FunctionRef<bool(std::string_view member, const Record&)> visit) const {
  const Deadline now = Now();
  const ReadOptions options = {.snapshot = snapshot.get(),
                               .lower_bound = MembersOf(id).append(first),
                               .upper_bound = TalliesOf(id),
                               .fill_cache = false};
  const Overlay::Records& newer = RecordsOf(overlay.get());
  auto next = newer.lower_bound(first);
  bool goes_on = true;
  const auto offer = [&](std::string_view member, const std::optional<Record>& record) {
    if (record.has_value() && record->deadline > now) goes_on = visit(member, *record);
  };
  SIFT_RETURN_IF_ERROR(db->Scan(options, [&](std::string_view key, std::string_view stored) {
    const std::string_view member = key.substr(kPrefixBytes);
    bool is_hidden = false;
    for (; goes_on && next != newer.end() && next->first <= member; ++next) {
      is_hidden = next->first == member;
      offer(next->first, next->second);
    }
    if (goes_on && !is_hidden) offer(member, Record::Decode(stored));
    return goes_on;
  }));
  for (; goes_on && next != newer.end(); ++next) offer(next->first, next->second);
  return absl::OkStatus();
}

absl::Status View::Export(ChunkSink sink) const {
  std::string chunk;
  absl::Status taken;
  SIFT_RETURN_IF_ERROR(Walk("", [&](std::string_view member, const Record& record) {
    Change{member, record}.AppendTo(chunk);
    if (chunk.size() < kChunkBytes) return true;
    taken = sink(chunk);
    chunk.clear();
    return taken.ok();
  }));
  return chunk.empty() ? taken : sink(chunk);
}

}  // namespace siftdb::valkey
