// A table's filters: of its keys, and perhaps of their prefixes. As stored they describe
// themselves, so they are used whatever the reader's options. The prefix filter's block is:
//
//   | length varint | delimiter string, empty or of one byte | a filter like the keys' |

#ifndef SIFTDB_TABLE_FORMAT_TABLE_FILTERS_H_
#define SIFTDB_TABLE_FORMAT_TABLE_FILTERS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "table/format/prefix_rule.h"
#include "util/base/hash.h"
#include "util/filter/draw_shards.h"
#include "util/filter/hash_filter.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

struct FilterSpec {
  double bits_per_key = 10;  // 0 for no filters
  FilterDesign design = FilterDesign::kBloom;
  PrefixRule prefix = {};
};

struct PrefixFilter {
  PrefixRule rule;
  HashFilter prefixes;

  std::string Encode() const;
  static absl::StatusOr<PrefixFilter> Decode(std::string_view bytes);
};

// Immutable once shared.
struct TableFilters {
  std::optional<HashFilter> keys;
  std::optional<PrefixFilter> prefixes;

  bool MayContain(KeyHash hash) const { return !keys.has_value() || keys->MayContain(hash); }
  // Whether a key may start with `prefix`. Nothing if the filters cannot be asked that.
  std::optional<bool> MayHavePrefix(std::string_view prefix) const;

  size_t key_filter_bytes() const { return keys.has_value() ? keys->size_bytes() : 0; }
  size_t memory_bytes() const {
    return key_filter_bytes() + (prefixes.has_value() ? prefixes->prefixes.size_bytes() : 0);
  }
};

// Filters are sized at the end, from the real counts, so this keeps hashes until then.
class FilterBuilder {
 public:
  explicit FilterBuilder(const FilterSpec& spec) : spec_(spec) {}

  const FilterSpec& spec() const { return spec_; }

  // Keys must rise.
  void Add(std::string_view key, KeyHash hash) {
    if (spec_.bits_per_key <= 0) return;
    key_hashes_.Add(hash);
    if (spec_.prefix.enabled()) AddPrefixOf(key);
  }

  TableFilters Finish(uint64_t seed);

 private:
  // Not in the heap, where each background thread would keep the megabytes of its largest table.
  class Hashes {
   public:
    bool empty() const { return pieces_.empty(); }
    KeyHash back() const { return pieces_.back().back(); }
    void Add(KeyHash hash) {
      if (end_ == limit_) [[unlikely]]
        Grow();
      *end_++ = hash;
      pieces_.back() = {pieces_.back().data(), end_};
    }
    HashPieces pieces() const { return pieces_; }

   private:
    void Grow();

    std::vector<AlignedBuffer> buffers_;
    std::vector<HashPiece> pieces_;  // the filled part of each
    KeyHash* end_ = nullptr;
    KeyHash* limit_ = nullptr;
  };

  void AddPrefixOf(std::string_view key);

  const FilterSpec spec_;
  Hashes key_hashes_;
  Hashes prefix_hashes_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_TABLE_FILTERS_H_
