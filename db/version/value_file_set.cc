#include "db/version/value_file_set.h"

#include <utility>

#include "db/format/batch_format.h"
#include "table/blob/value_file_format.h"
#include "table/format/properties.h"

namespace siftdb::internal {
namespace {

uint64_t BytesReferencedIn(const ValueFileLayout& file, const LiveTable& table) {
  const ReferencedBytes& references = table.properties().references;
  uint64_t bytes = 0;
  for (auto each = references.lower_bound(file.extents.front().first.origin);
       each != references.end() && each->first <= file.extents.back().first.origin; ++each)
    bytes += file.Holds(each->first) ? each->second : 0;
  return bytes;
}

}  // namespace

ValueFileSet::ValueFileSet(const ValueFileSet& base, const Change& change,
                           std::span<const std::shared_ptr<const SortedRun>> runs)
    : members_(base.members_) {
  const auto insert = [&](Member member) {
    const auto place =
        std::ranges::upper_bound(members_, member.first_origin, {}, &Member::first_origin);
    members_.insert(place, std::move(member));
  };
  std::erase_if(members_, [&](const Member& member) {
    return std::ranges::count(change.collected, member.file.get()) > 0;
  });
  for (const std::shared_ptr<ValueFile>& file : change.new_files) insert({file});

  const auto count = [&](const std::vector<const LiveTable*>& tables, int64_t sign) {
    for (const LiveTable* table : tables) {
      for (const auto& [origin, bytes] : table->properties().references) {
        if (const auto index = IndexOf(origin)) members_[*index].referenced_bytes += sign * bytes;
      }
    }
  };
  count(change.added_tables, 1);
  count(change.removed_tables, -1);

  if (change.collected_into != nullptr) {
    Member copy{change.collected_into};
    for (const auto& run : runs) {
      for (const LiveTable* table : run->tables())
        copy.referenced_bytes += BytesReferencedIn(copy.file->layout(), *table);
    }
    insert(std::move(copy));
  }

  std::erase_if(members_, [](const Member& member) { return member.referenced_bytes == 0; });
  for (const Member& member : members_) {
    record_bytes_ += member.record_bytes();
    dead_bytes_ += member.dead_bytes();
  }
}

const ValueFile* ValueFileSet::Find(ValueOrigin origin) const {
  const std::optional<size_t> index = IndexOf(origin);
  return index.has_value() ? members_[*index].file.get() : nullptr;
}

ValueFiles ValueFileSet::Without(const ValueFileSet& other) const {
  ValueFiles files;
  if (this == &other) return files;
  auto theirs = other.members_.begin();
  for (const Member& mine : members_) {
    while (theirs != other.members_.end() && theirs->file != mine.file &&
           theirs->first_origin < mine.first_origin)
      ++theirs;
    if (theirs == other.members_.end() || theirs->file != mine.file) files.push_back(mine.file);
  }
  return files;
}

// Only neighbours are joined, so the first file tried nearly always has it. One that was still
// being written when its neighbours were joined lies inside their span, and has to be passed.
std::optional<size_t> ValueFileSet::IndexOf(ValueOrigin origin) const {
  size_t end =
      std::ranges::upper_bound(members_, origin, {}, &Member::first_origin) - members_.begin();
  while (end > 0 && !members_[end - 1].file->layout().Holds(origin)) --end;
  return end > 0 ? std::optional(end - 1) : std::nullopt;
}

}  // namespace siftdb::internal
