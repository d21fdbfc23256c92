#include "db/read/large_value.h"

#include "absl/strings/str_cat.h"
#include "db/format/key_errors.h"
#include "db/version/value_file_set.h"
#include "util/base/coding.h"

namespace siftdb::internal {

const ValueFile* FindValueFile(const ReadState& state, ValueOrigin origin) {
  for (const UnflushedValueFile& each : state.unflushed_value_files) {
    if (each.file->origin() == origin) return each.file.get();
  }
  return state.version->value_files().Find(origin);
}

std::optional<std::string_view> FindCachedValue(const ReadState& state, std::string_view key,
                                                const ValueRef& ref, const BlockAccess& access,
                                                BlockLease& lease) {
  const ValueFile* const file = FindValueFile(state, ref.address.origin);
  if (file == nullptr) return std::nullopt;
  const auto cached = file->FindCached(key, ref, access.cache_use, lease);
  if (cached.has_value()) access.Count(ReadEvent::kLargeValue);
  return cached;
}

absl::Status ReadLargeValue(const ReadState& state, std::string_view key, const ValueRef& ref,
                            ValuePart part, const BlockAccess& access, std::string& out,
                            std::string_view fetched) {
  const ValueFile* const file = FindValueFile(state, ref.address.origin);
  access.Count(ReadEvent::kLargeValue);
  return AboutKey(file != nullptr ? file->Read(key, ref, part, access, out, fetched)
                                  : absl::DataLossError(
                                        absl::StrCat("no value file has what was written to file ",
                                                     Raw(ref.address.origin))),
                  key, *state.family_name);
}

}  // namespace siftdb::internal
