#include "db/compaction/value_collection.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "db/compaction/value_picker.h"
#include "db/files/value_file_writer.h"
#include "db/version/table_locator.h"
#include "db/version/version.h"
#include "table/blob/value_file_builder.h"
#include "table/blob/value_file_format.h"
#include "table/format/data_block.h"
#include "table/read/table.h"
#include "util/base/hash.h"
#include "util/base/status.h"
#include "util/cache/block.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

struct SourcedValue : ListedValue {
  const ValueFile* file;
};

// Looks up keys that rise, so it keeps the last block of each table.
class ReferenceFinder {
 public:
  explicit ReferenceFinder(const Version& version) : version_(version) {}

  // Whether any entry refers to it, and so also one that only a snapshot can see. A damaged block
  // may, for all that is known.
  absl::StatusOr<bool> IsReferenced(const ListedValue& value) {
    const auto is_other = [&](const Entry& entry) {
      return !entry.is_ref() || entry.ref().address != value.ref.address;
    };
    for (Candidates candidates = version_.Locate(value.key);
         const Candidate* candidate = candidates.Next();) {
      const Table& table = *candidate->table;
      if (!table.properties().references.contains(value.ref.address.origin)) continue;
      auto& [block, lease, read] = last_blocks_[&table];
      if (const size_t wanted = table.index().Find(value.key);
          std::exchange(block, wanted) != wanted)
        read = table.ReadUncached(wanted, lease);
      if (absl::IsDataLoss(read)) {
        doubtful_bytes_ += value.ref.stored_bytes;
        return true;
      }
      SIFTDB_RETURN_IF_ERROR(read);
      Row row;
      SIFTDB_ASSIGN_OR_RETURN(const bool present,
                              table.FindRow(*block, lease, value.key, HashKey(value.key), row));
      if (!present) continue;
      SIFTDB_ASSIGN_OR_RETURN(const bool are_others, table.ForEachEntry(*block, row, is_other));
      if (!are_others) return true;
    }
    return false;
  }

  uint64_t doubtful_bytes() const { return doubtful_bytes_; }

 private:
  struct LastBlock {
    std::optional<size_t> number;
    BlockLease lease;
    absl::Status read;
  };

  const Version& version_;
  std::map<const Table*, LastBlock> last_blocks_;
  uint64_t doubtful_bytes_ = 0;
};

// Reads records in large pieces, through short gaps between them. Damage is copied as it is, with
// the checksums that show it, so it stops no collection and is never passed off as sound.
class RecordCopier {
 public:
  absl::Status Copy(const SourcedValue& value, ValueFileBuilder& output) {
    constexpr uint64_t kPieceBytes = uint64_t{512} << 10;
    output.Keep(value.key, value.ref);
    const uint64_t end = value.position + value.ref.stored_bytes;
    for (uint64_t at = value.position; at < end;) {
      if (file_ != value.file || at < start_ || at >= start_ + piece_.size()) {
        file_ = value.file;
        start_ = at;
        piece_.resize(std::min(kPieceBytes, file_->layout().record_bytes - at));
        SIFTDB_RETURN_IF_ERROR(ReadExactly(file_->bytes(), file_->path(), at, piece_));
      }
      const std::string_view bytes = std::string_view(piece_).substr(at - start_, end - at);
      SIFTDB_RETURN_IF_ERROR(output.AddBytes(bytes));
      at += bytes.size();
    }
    return absl::OkStatus();
  }

 private:
  const ValueFile* file_ = nullptr;
  uint64_t start_ = 0;
  std::string piece_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<ValueFile>> CopyLiveValues(const JobContext& job,
                                                          std::span<const ValueFile* const> files) {
  std::vector<SourcedValue> live;
  uint64_t doubtful_bytes = 0;
  for (const ValueFile* file : files) {
    SIFTDB_ASSIGN_OR_RETURN(std::vector<ListedValue> listed,
                            file->layout().ReadKeyList(file->bytes(), file->path()));
    std::ranges::sort(listed, {}, &ListedValue::key);
    ReferenceFinder finder(*job.state.version);
    for (ListedValue& value : listed) {
      SIFTDB_RETURN_IF_ERROR(job.interruption());
      SIFTDB_ASSIGN_OR_RETURN(const bool is_live, finder.IsReferenced(value));
      if (is_live) live.push_back({std::move(value), file});
    }
    doubtful_bytes += finder.doubtful_bytes();
  }
  if (live.empty()) return nullptr;
  std::ranges::sort(live, {}, [](const SourcedValue& value) { return value.ref.address; });

  SIFTDB_ASSIGN_OR_RETURN(const auto writer, ValueFileWriter::Create(job.tables));
  RecordCopier copier;
  for (const SourcedValue& value : live) {
    SIFTDB_RETURN_IF_ERROR(job.interruption());
    SIFTDB_RETURN_IF_ERROR(
        writer->With([&](ValueFileBuilder& builder) { return copier.Copy(value, builder); }));
  }
  SIFTDB_RETURN_IF_ERROR(writer->Finish());
  // If those are dead, the new file would be collected over and over.
  writer->file()->SetResistsCollection(
      static_cast<double>(doubtful_bytes) >
      kDeadValueShareAtRest / 2 * static_cast<double>(writer->file()->layout().record_bytes));
  return writer->file();
}

}  // namespace siftdb::internal
