#include "table/format/footer.h"

#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

std::string Footer::Encode() const {
  std::string payload;
  for (const BlockHandle& handle : {filter, index, properties}) {
    AppendFixed(payload, handle.offset);
    AppendFixed(payload, handle.size);
  }
  AppendFixed(payload, id);
  return CloseEnvelope(std::move(payload), kTableFormat);
}

absl::StatusOr<Footer> Footer::Decode(std::string_view bytes, uint64_t offset) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view payload, OpenEnvelope(bytes, kTableFormat));
  ByteReader reader(payload);
  Footer footer;
  for (BlockHandle* handle : {&footer.filter, &footer.index, &footer.properties}) {
    handle->offset = reader.Fixed<uint64_t>();
    handle->size = reader.Fixed<uint64_t>();
  }
  footer.id = reader.Fixed<TableId>();
  if (!reader.finished()) return absl::DataLossError("the table footer is malformed");

  for (const BlockHandle& handle : {footer.properties, footer.index, footer.filter}) {
    if (handle.offset > offset || handle.size != offset - handle.offset) {
      return absl::DataLossError("the table footer does not fit the file's size");
    }
    offset = handle.offset;
  }
  return footer;
}

}  // namespace siftdb::internal
