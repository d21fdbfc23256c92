// The reads and writes that a `DB` and each of its column families have in common. Any thread may
// make any call at any time.

#ifndef SIFTDB_KEY_SPACE_H_
#define SIFTDB_KEY_SPACE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/iterator.h"
#include "siftdb/options.h"
#include "siftdb/pinned_value.h"
#include "siftdb/progress.h"
#include "siftdb/write_batch.h"

namespace siftdb {

namespace internal {
class Engine;
class ColumnFamily;
}  // namespace internal

struct RangeSize {
  uint64_t bytes = 0;  // in tables as stored, and in write buffers
  uint64_t keys = 0;   // overwritten and deleted ones count until they are compacted away
};

struct IngestOptions {
  // Hard-links the files where that is possible, which saves the time and the space of a copy. The
  // caller may then remove them, but must never write to them: they are the database's too.
  bool link = false;

  // As in `WriteOptions`.
  SequenceNumber* sequence = nullptr;
};

class SIFTDB_EXPORT KeySpace {
 public:
  // A write that fails on I/O stays invisible, though it may reappear, whole, after reopening.
  absl::Status Put(std::string_view key, std::string_view value, const WriteOptions& options = {});
  absl::Status Delete(std::string_view key, const WriteOptions& options = {});
  // Deletes the keys in [lower_bound, upper_bound), in the same time however many there are.
  // `InvalidArgument` if the bounds are the wrong way round. It also works on a full disk.
  absl::Status DeleteRange(std::string_view lower_bound, std::string_view upper_bound,
                           const WriteOptions& options = {});
  // `FailedPrecondition` without a merge operator, as is then a read that needs one.
  absl::Status Merge(std::string_view key, std::string_view operand,
                     const WriteOptions& options = {});
  // All or nothing. Changes that name no family are to this key space. A batch of nothing but range
  // deletions also works on a full disk.
  absl::Status Write(const WriteBatch& batch, const WriteOptions& options = {});

  // True if it wrote. Atomic against every other write: of racing callers, exactly one wins.
  absl::StatusOr<bool> PutIfAbsent(std::string_view key, std::string_view value,
                                   const WriteOptions& options = {});

  // The same for many keys in one commit, faster than one by one. Each key's flag is at its
  // position, and of equal keys the first wins. Without `values`, all are empty.
  absl::StatusOr<std::vector<bool>> MultiPutIfAbsent(std::span<const std::string_view> keys,
                                                     std::span<const std::string_view> values = {},
                                                     const WriteOptions& options = {});

  // These write, and are true, only if the key has the value `expected`, which for `nullopt` is
  // none. Atomic against every other write.
  absl::StatusOr<bool> CompareAndSwap(std::string_view key,
                                      std::optional<std::string_view> expected,
                                      std::string_view value, const WriteOptions& options = {});
  absl::StatusOr<bool> CompareAndDelete(std::string_view key, std::string_view expected,
                                        const WriteOptions& options = {});

  // Adds the contents of files made by `TableWriter`, durably and all at once, as if they had been
  // written now, in this order. The files are checked and copied, and never changed. Their values
  // get the family's time to live.
  absl::Status Ingest(const std::vector<std::filesystem::path>& tables,
                      const IngestOptions& options = {});

  // Leaves `*value` as it was unless the result is OK.
  absl::Status Get(std::string_view key, std::string* value, const ReadOptions& options = {});
  absl::StatusOr<std::string> Get(std::string_view key, const ReadOptions& options = {});
  // Catches `Get(key, {})`, which would otherwise pass a null pointer.
  absl::Status Get(std::string_view key, std::nullptr_t, const ReadOptions& options = {}) = delete;

  // `Get` without the copy.
  absl::StatusOr<PinnedValue> GetPinned(std::string_view key, const ReadOptions& options = {});

  // These two read no more of a large value than they must, unless merge operands apply to it. The
  // part has up to `size` bytes from `offset` on, and so is shorter or empty at the value's end.
  absl::StatusOr<uint64_t> GetSize(std::string_view key, const ReadOptions& options = {});
  absl::StatusOr<std::string> GetPart(std::string_view key, uint64_t offset, uint64_t size,
                                      const ReadOptions& options = {});

  // Never returns `NotFound`, never copies the value, and reads no large one.
  absl::StatusOr<bool> Contains(std::string_view key, const ReadOptions& options = {});

  // From memory alone, with no I/O. False means that the key is certainly absent now. True proves
  // nothing, and is the answer of a closed database.
  bool MayContain(std::string_view key) const;

  // Looks up all `keys` as of one moment, faster than one by one. Calls `found` for each that is
  // present, in no particular order, with its position in `keys` and a value that is good until
  // `found` returns. Stops at the first error.
  absl::Status MultiGet(std::span<const std::string_view> keys,
                        absl::FunctionRef<void(size_t index, std::string_view value)> found,
                        const ReadOptions& options = {});
  // The same, with a copy of each value at its key's position.
  absl::StatusOr<std::vector<std::optional<std::string>>> MultiGet(
      std::span<const std::string_view> keys, const ReadOptions& options = {});

  // `Contains` for all `keys` as of one moment, faster than one by one. Each key's answer is at its
  // position.
  absl::StatusOr<std::vector<bool>> MultiContains(std::span<const std::string_view> keys,
                                                  const ReadOptions& options = {});

  Iterator NewIterator(const ReadOptions& options = {});

  // Visits the keys within the options' bounds, in order, until `visit` returns false. `visit` may
  // use the database.
  absl::Status Scan(const ReadOptions& options,
                    absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit);

  // An estimate for [lower_bound, upper_bound) from memory alone. `nullopt` is unbounded.
  absl::StatusOr<RangeSize> ApproximateSize(std::optional<std::string_view> lower_bound = {},
                                            std::optional<std::string_view> upper_bound = {}) const;

  // Stores the filter options that are given and brings every table to them, copying its data
  // blocks as they are. Reads and writes go on meanwhile. After a crash some tables may still have
  // their old filters.
  absl::Status RebuildFilters(const FilterOptions& filter);

  // The options in force.
  absl::StatusOr<FamilyOptions> GetFamilyOptions() const;

 private:
  friend class DB;
  friend class Family;
  friend class Transaction;
  friend class WriteBatch;

  KeySpace(std::shared_ptr<internal::Engine> engine,
           std::shared_ptr<internal::ColumnFamily> family);
  KeySpace(const KeySpace&) = default;
  KeySpace& operator=(const KeySpace&) = default;
  ~KeySpace() = default;

  std::shared_ptr<internal::Engine> engine_;
  std::shared_ptr<internal::ColumnFamily> family_;
};

}  // namespace siftdb

#endif  // SIFTDB_KEY_SPACE_H_
