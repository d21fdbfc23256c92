// The part of a table file that a version holds: all of it, or what is left from some key on after
// a compaction has taken its front. That is how a compaction of wide tables can go in short steps.
// Immutable.

#ifndef SIFTDB_DB_FILES_LIVE_TABLE_H_
#define SIFTDB_DB_FILES_LIVE_TABLE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "db/files/table_handle.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "table/format/properties.h"
#include "table/read/table.h"
#include "util/kv/key.h"

namespace siftdb::internal {

class LiveTable : public std::enable_shared_from_this<LiveTable> {
 public:
  // `first_key` must be one of the file's keys.
  explicit LiveTable(std::shared_ptr<TableHandle> handle,
                     std::optional<std::string_view> first_key = {});

  const std::shared_ptr<TableHandle>& handle() const { return handle_; }
  FileNumber number() const { return handle_->number(); }
  const Table& table() const { return table_; }
  const TableProperties& properties() const { return table_.properties(); }

  KeyRange range() const { return {first_key_, properties().largest_key}; }
  bool is_trimmed() const { return is_trimmed_; }

  // These are of the whole file.
  uint64_t file_bytes() const { return table_.file().size_bytes(); }
  // These are estimates once it is trimmed.
  uint64_t size_bytes() const { return Scaled(file_bytes()); }
  uint64_t key_count() const { return Scaled(properties().key_count); }
  uint64_t filter_bytes() const { return Scaled(table_.file().footer().filter.size); }

  // About how much of the file's data those keys take, from 0 to 1.
  double ShareWithin(const KeySpan& keys) const;

  FileMetadata Metadata(uint8_t level, Epoch epoch = {}) const;

 private:
  uint64_t Scaled(uint64_t amount) const {
    return static_cast<uint64_t>(std::ceil(share_ * static_cast<double>(amount)));
  }

  const std::shared_ptr<TableHandle> handle_;
  const Table& table_;
  const std::string first_key_;
  const bool is_trimmed_;
  double share_ = 1;
};

using TableRef = std::shared_ptr<const LiveTable>;

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_LIVE_TABLE_H_
