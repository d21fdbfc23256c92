// Finding a key in a view, once the sieve has let it through. A table's index and data are touched
// only after its filter says maybe.

#ifndef SIFTDB_DB_READ_LOOKUP_H_
#define SIFTDB_DB_READ_LOOKUP_H_

#include <optional>
#include <span>
#include <string_view>

#include "db/read/sieve.h"
#include "table/block_access.h"

namespace siftdb::internal {

struct ReadSettings {
  Sequence limit;  // later entries are ignored
  BlockAccess access;
  bool use_filters = true;
};

// The first of `candidates` whose filter does not rule the key out, and those after it.
inline std::span<const Candidate> SkipRuledOut(std::span<const Candidate> candidates, KeyHash hash,
                                               const ReadSettings& settings) {
  if (!settings.use_filters) [[unlikely]]
    return candidates;
  size_t ruled_out = 0;
  for (const Candidate& candidate : candidates) {
    if (candidate.filter == nullptr || candidate.filter->MayContain(hash)) [[unlikely]]
      break;
    ++ruled_out;
  }
  settings.access.Count(ReadEvent::kFilterNegative, ruled_out);
  return candidates.subspan(ruled_out);
}

inline std::optional<Entry> FindInMemtables(const View& view, std::string_view key, KeyHash hash,
                                            Sequence limit) {
  for (const auto& memtable : view.memtables) {
    if (!memtable->MayContain(hash)) [[likely]]
      continue;
    if (std::optional<Entry> entry = memtable->Find(key, limit)) return entry;
  }
  return std::nullopt;
}

// The key's newest visible entry in the candidate's data block `block`, which `lease` holds.
absl::StatusOr<std::optional<Entry>> FindInBlock(const Candidate& candidate, size_t block,
                                                 const BlockLease& lease, std::string_view key,
                                                 KeyHash hash, const ReadSettings& settings);

// The outcome of one lookup. It must not outlive the view, nor leave its thread.
class Lookup {
 public:
  // An absent key is no error.
  absl::Status Run(const View& view, std::string_view key, const SiftedKey& sifted,
                   const ReadSettings& settings);

  bool found() const { return entry_.has_value() && entry_->kind == EntryKind::kValue; }

  // These need `found`.
  std::string_view value() const { return entry_->value; }
  // The value's first byte, holding whichever of the block and the view it lies in.
  std::shared_ptr<const char> Pin(const View& view);

 private:
  std::optional<Entry> entry_;
  BlockLease lease_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_LOOKUP_H_
