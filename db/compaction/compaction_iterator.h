// Decides which entries of a key survive a flush or a compaction. For one thread at a time.
//
// The read points cut history into stripes, and a reader sees a stripe only from its newest entry:
//
//   entries     9  8 | 6  5 | 2  1        with snapshots at 7 and 3,
//   survivors   9    | 6    | 2           and 2 only if it still hides or says something
//
// Within a stripe, operands are applied as far as that can never change an answer. An entry has
// expired if it has for the earliest reader of its stripe.

#ifndef SIFTDB_DB_COMPACTION_COMPACTION_ITERATOR_H_
#define SIFTDB_DB_COMPACTION_COMPACTION_ITERATOR_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "db/version/version.h"
#include "siftdb/merge_operator.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

class CompactionIterator {
 public:
  // Reads a large value for operands of so many bytes to be applied to. False if it is not to be.
  using BaseReader = std::function<bool(std::string_view key, const ValueRef& ref,
                                        uint64_t operand_bytes, std::string& value)>;

  // `readers` ascend, and entries after the last are left out. `older` holds every table that may
  // have older entries than the inputs do. `merge_operator` may be null. All must outlive it.
  CompactionIterator(std::span<const ReadPoint> readers, const Version& older,
                     const RangeTombstones& tombstones, const MergeOperator* merge_operator,
                     BaseReader read_base = nullptr)
      : readers_(readers),
        older_(older),
        tombstones_(tombstones),
        merge_operator_(merge_operator),
        read_base_(std::move(read_base)) {}

  // The survivors, newest first, good until the next call. `source` has a `key` and a
  // `ForEachEntry`, and keys come in order.
  template <typename Source>
  std::span<const Entry> Select(const Source& source) {
    key_ = source.key();
    covered_below_ = coverage_.At(key_).sequence;
    kept_.clear();
    stripe_ = readers_.size();
    stripe_is_settled_ = true;
    source.ForEachEntry([&](const Entry& entry) { return Take(entry); });
    if (!operands_.empty()) [[unlikely]]
      SettleOperands(older_.MayContain(key_) ? Base::Unknown() : Base::Absent());
    // Takes less space, and is safe if every reader sees it and nothing else has a say.
    if (older_.runs().empty() && kept_.size() == 1 && kept_[0].sequence <= readers_[0].sequence &&
        covered_below_ == Sequence{}) {
      kept_[0].sequence = {};
    }
    return kept_;
  }

 private:
  // What lies under a stripe's operands.
  struct Base {
    bool known;
    std::optional<Entry> entry;  // a value, or a deletion that must stay

    static Base Unknown() { return {false, std::nullopt}; }
    static Base Absent() { return {true, std::nullopt}; }
  };

  // False once older entries cannot matter.
  bool Take(const Entry& entry) {
    const size_t stripe =
        std::ranges::lower_bound(readers_, entry.sequence, {}, &ReadPoint::sequence) -
        readers_.begin();
    if (stripe != stripe_) {
      if (!operands_.empty()) [[unlikely]]
        SettleOperands(Base::Unknown());
      stripe_ = stripe;
    } else if (stripe_is_settled_) {
      return true;
    }
    if (entry.kind == EntryKind::kValue && entry.sequence >= covered_below_ && operands_.empty())
        [[likely]] {
      kept_.push_back(entry);
      stripe_is_settled_ = true;
    } else {
      stripe_is_settled_ = TakeUnusual(entry);
    }
    return !stripe_is_settled_ || stripe > 0;
  }

  // True if the entry settles its stripe.
  bool TakeUnusual(const Entry& entry);
  void SettleOperands(const Base& base);
  bool TryToFold(const Base& base, std::vector<Entry>& oldest_first);
  bool ReadBase(const Entry& base, std::string& value) const;
  Entry Whole(const Entry& entry);
  Entry Folded(EntryKind kind, const Entry& last, std::string value);

  const std::span<const ReadPoint> readers_;
  const Version& older_;
  const RangeTombstones& tombstones_;
  const MergeOperator* const merge_operator_;
  const BaseReader read_base_;
  CoverageCursor coverage_{tombstones_, readers_.back().sequence};

  // Of the present key.
  std::string_view key_;
  Sequence covered_below_{};
  size_t stripe_ = 0;
  bool stripe_is_settled_ = true;
  std::vector<Entry> operands_;  // of the present span, newest first
  std::vector<Entry> kept_;
  std::deque<std::string> folded_values_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_COMPACTION_ITERATOR_H_
