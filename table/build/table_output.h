// A table file as it is written, front to back:
//
//   | data blocks | prefix filter | filter | index | properties | footer |
//
// For one thread at a time. After an error the file is to be thrown away.

#ifndef SIFTDB_TABLE_BUILD_TABLE_OUTPUT_H_
#define SIFTDB_TABLE_BUILD_TABLE_OUTPUT_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "table/format/footer.h"
#include "table/format/properties.h"
#include "table/format/table_filters.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class TableOutput {
 public:
  TableOutput(std::unique_ptr<WritableFile> file, TableId id);

  // Of what has been added; after `Finish`, of the file.
  uint64_t size_bytes() const { return written_bytes_ + unwritten_.size(); }
  Footer& footer() { return footer_; }

  BlockHandle AddBlock(std::string_view contents, Codec codec);
  BlockHandle AddDataBlock(std::string_view contents, Codec codec);
  // Frames that were made for this very place.
  void AddFrames(std::string_view frames) { unwritten_.append(frames); }
  // A frame of another table that has been checked, without compressing it again.
  BlockHandle AddFrameCopy(std::string_view frame);

  // Builds the filters, adds them, and describes them in the footer and in `properties`.
  void AddFilters(const TableFilters& filters, const FilterSpec& spec, TableProperties& properties);

  // Call now and then: it writes once enough has been added.
  absl::Status WriteFullChunks();
  // Makes what has been added durable, so that `Finish` will be quick.
  absl::Status Sync();

  // Once the footer has the filter and the index. Syncs the file, though not its directory.
  absl::Status Finish(const TableProperties& properties);

 private:
  absl::Status WriteOut(size_t size);

  const std::unique_ptr<WritableFile> file_;
  Footer footer_;
  std::string unwritten_;
  uint64_t written_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BUILD_TABLE_OUTPUT_H_
